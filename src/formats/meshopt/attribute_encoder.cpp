// The stream is made to be deflated, as web servers do. So a group does not take the width that
// gives the fewest bytes, but the one whose bytes are cheapest under a Huffman code like that of
// the bytes before it.

#include <bit>
#include <numeric>
#include <vector>

#include "core/byte_reader.h"
#include "core/rough_log.h"
#include "formats/meshopt/attribute_layout.h"
#include "formats/meshopt/codec.h"

namespace trilace::io::meshopt {
namespace {

using Plane = std::array<std::uint8_t, most_block_elements>;
using Group = std::span<const std::uint8_t, group_size>;

/// Added to the price of each byte.
struct Surcharges {
  int zero = 0;
  int other = 0;
};

Surcharges surcharges_for(int version, Aim aim) {
  if (aim == Aim::least_stream) return {256, 256};
  // Zeros come in runs, which deflate takes whole. Version 0 would then store far too many.
  return version == 0 ? Surcharges{} : Surcharges{-8, 8};
}

/// What each byte value is likely to cost, in sixteenths of a bit.
class BytePrices {
 public:
  explicit BytePrices(Surcharges surcharges = {}) : surcharges_(surcharges) {
    counts_.fill(16);
    prices_.fill(8 * 16);
  }

  int operator[](std::uint8_t byte) const { return prices_[byte]; }

  void learn(std::string_view bytes) {
    for (const char byte : bytes) counts_[static_cast<std::uint8_t>(byte)] += 16;
    if ((unpriced_ += bytes.size()) < pricing_interval) return;
    unpriced_ = 0;
    const std::uint32_t all = rough_log2(std::accumulate(counts_.begin(), counts_.end(), 0U));
    for (std::size_t i = 0; i < counts_.size(); ++i) {
      prices_[i] = static_cast<int>(all - rough_log2(counts_[i])) +
                   (i == 0 ? surcharges_.zero : surcharges_.other);
      counts_[i] += 4 - (counts_[i] / 8);
    }
  }

 private:
  static constexpr std::size_t pricing_interval = 1024;

  Surcharges surcharges_;
  /// In sixteenths. They fade, as deflate starts a new code every so often.
  std::array<std::uint32_t, 256> counts_;
  std::array<int, 256> prices_;
  std::size_t unpriced_ = 0;
};

/// Gives `put` the bytes of a group whose fields have 1, 2 or 4 bits.
template <std::size_t bits, class Put>
void pack_fields(Group deltas, const Put& put) {
  constexpr std::uint8_t escape = (1U << bits) - 1;
  for (std::size_t first = 0; first < group_size; first += 8 / bits) {
    unsigned packed = 0;
    for (std::size_t i = first; i < first + (8 / bits); ++i) {
      packed |= unsigned{std::min(deltas[i], escape)} << field_shift(bits, i);
    }
    put(static_cast<std::uint8_t>(packed), true);
  }
  for (const std::uint8_t delta : deltas) put(delta, delta >= escape);
}

/// Calls `put(byte, is_stored)`, so that its caller needs no branch.
template <class Put>
void pack_group(Group deltas, std::size_t width, const Put& put) {
  if (width == 1) pack_fields<1>(deltas, put);
  if (width == 2) pack_fields<2>(deltas, put);
  if (width == 3) pack_fields<4>(deltas, put);
  for (std::size_t i = 0; width == 4 && i < group_size; ++i) put(deltas[i], true);
}

bool are_zeros(Group deltas) {
  return (load<std::uint64_t>(deltas.data()) | load<std::uint64_t>(&deltas[8])) == 0;
}

/// The cheapest way to store one plane of a block.
class PlanePlan {
 public:
  PlanePlan(const Plane& plane, std::size_t count, int version, const BytePrices& prices)
      : plane_(plane), count_(count), widths_(version_0_widths) {
    bool has_deltas = false;
    for (std::size_t i = 0; i < count_groups(count); ++i) {
      const bool is_zero = are_zeros(group(i));
      has_deltas = has_deltas || !is_zero;
      costs_[i][0] = is_zero ? 0 : never;
      for (std::size_t width = 1; width < field_bits.size(); ++width) {
        int& cost = costs_[i][width] = width == 1 && version == 0 ? never : 0;
        if (cost != 0 || is_zero) {
          cost += static_cast<int>(2 * field_bits[width]) * prices[0];
          continue;
        }
        pack_group(group(i), width, [&](std::uint8_t byte, bool is_stored) {
          cost += is_stored ? prices[byte] : 0;
        });
      }
    }
    if (version == 0) {
      cost_ = cost_with(widths_);
    } else if (has_deltas) {
      choose_mode(prices);
    } else {
      mode_ = PlaneMode::zeros;
    }
  }

  int cost() const { return cost_; }
  PlaneMode mode() const { return mode_; }

  void write(std::string& out) const {
    if (mode_ == PlaneMode::literal) out.append(plane_.begin(), plane_.begin() + count_);
    if (mode_ == PlaneMode::literal || mode_ == PlaneMode::zeros) return;
    const std::size_t groups = count_groups(count_);
    std::array<std::uint8_t, (2 * most_block_elements)> bytes;
    std::uint32_t selectors = 0;
    std::uint32_t selector = 0;
    std::size_t size = 0;
    for (std::size_t i = 0; i < groups; ++i) {
      const std::uint32_t cheapest = selector_of(i, widths_);
      // Selectors that repeat deflate better.
      if (i == 0 || costs_[i][widths_[selector]] > costs_[i][widths_[cheapest]] + change_price)
        selector = cheapest;
      selectors |= selector << (2 * i);
      pack_group(group(i), widths_[selector], [&](std::uint8_t byte, bool is_stored) {
        bytes[size] = byte;
        size += is_stored ? 1 : 0;
      });
    }
    for (std::size_t i = 0; i < groups; i += 4)
      out.push_back(static_cast<char>(selectors >> (2 * i)));
    out.append(reinterpret_cast<const char*>(bytes.data()), size);
  }

 private:
  static constexpr int never = 1 << 24;
  static constexpr int change_price = 3 * 16;
  static constexpr int selector_price = 2 * 16;

  Group group(std::size_t i) const { return Group(&plane_[i * group_size], group_size); }

  std::uint32_t selector_of(std::size_t i, const Widths& widths) const {
    const auto cost_of = [&](std::uint8_t width) { return costs_[i][width]; };
    return static_cast<std::uint32_t>(std::ranges::min_element(widths, {}, cost_of) -
                                      widths.begin());
  }

  int cost_with(const Widths& widths) const {
    int cost = 0;
    for (std::size_t i = 0; i < count_groups(count_); ++i) {
      cost += costs_[i][widths[selector_of(i, widths)]] + selector_price;
    }
    return cost;
  }

  void choose_mode(const BytePrices& prices) {
    mode_ = PlaneMode::literal;
    for (std::size_t i = 0; i < count_; ++i) cost_ += prices[plane_[i]];
    for (const PlaneMode mode : {PlaneMode::narrow_groups, PlaneMode::wide_groups}) {
      const Widths& widths = version_1_widths[static_cast<std::size_t>(mode)];
      if (const int cost = cost_with(widths); cost < cost_) {
        cost_ = cost;
        mode_ = mode;
        widths_ = widths;
      }
    }
  }

  const Plane& plane_;
  std::size_t count_;
  /// By group, then by index into `field_bits`.
  std::array<std::array<int, field_bits.size()>, most_block_elements / group_size> costs_;
  Widths widths_;
  PlaneMode mode_ = PlaneMode::wide_groups;
  int cost_ = 0;
};

/// Lane by lane, in lanes of so many bits: the zigzag code of `value - previous`.
template <unsigned bits>
std::uint32_t zigzag_difference(std::uint32_t value, std::uint32_t previous) {
  constexpr std::uint32_t lane = (1U << bits) - 1;
  constexpr std::uint32_t lows = UINT32_MAX / lane;
  constexpr std::uint32_t highs = lows << (bits - 1);
  const std::uint32_t delta =
      ((value | highs) - (previous & ~highs)) ^ (~(value ^ previous) & highs);
  return ((delta << 1) & ~lows) ^ (((delta & highs) >> (bits - 1)) * lane);
}

/// Four bytes of each element.
class Channel {
 public:
  Channel(std::string_view elements, std::size_t stride, std::size_t byte)
      : first_(elements.substr(std::min(byte, elements.size())).data()),
        stride_(stride),
        count_(elements.size() / stride) {}

  /// The mode's byte in the tail.
  std::uint8_t mode = 0;

  /// Of the block that starts at this element. Returns how many elements it has.
  std::size_t fill_planes(std::size_t start, std::array<Plane, 4>& planes) const {
    const std::size_t count = std::min(block_elements(stride_), count_ - start);
    std::array<std::uint32_t, most_block_elements + 1> words;
    words[0] = word(start == 0 ? 0 : start - 1);
    for (std::size_t i = 0; i < most_block_elements; ++i) {
      words[i + 1] = word(start + std::min(i, count - 1));
    }
    const auto fill = [&](const auto& delta_of) {
      for (std::size_t i = 0; i < most_block_elements; ++i) {
        const std::uint32_t delta = delta_of(words[i + 1], words[i]);
        for (std::size_t k = 0; k < 4; ++k)
          planes[k][i] = static_cast<std::uint8_t>(delta >> (8 * k));
      }
    };
    if (mode == static_cast<std::uint8_t>(DeltaMode::bytes)) {
      fill([](auto... two) { return zigzag_difference<8>(two...); });
    } else if (mode == static_cast<std::uint8_t>(DeltaMode::shorts)) {
      fill([](auto... two) { return zigzag_difference<16>(two...); });
    } else {
      fill([rotation = mode / 16](std::uint32_t a, std::uint32_t b) {
        return std::rotl(a ^ b, rotation);
      });
    }
    return count;
  }

  /// Tries each mode on a sample of the blocks.
  void choose_mode() {
    constexpr std::size_t most_samples = 8;
    constexpr auto xor_words = static_cast<std::uint8_t>(DeltaMode::xor_words);
    const std::size_t block = block_elements(stride_);
    const std::size_t step = block * (1 + (count_ / block / most_samples));
    const BytePrices even;
    std::array<Plane, 4> planes;
    const auto cost_of = [&](std::uint8_t tried) {
      mode = tried;
      int cost = 0;
      for (std::size_t start = 0; start < count_; start += step) {
        const std::size_t count = fill_planes(start, planes);
        for (const Plane& plane : planes) cost += PlanePlan(plane, count, 1, even).cost();
      }
      return cost;
    };
    // A rotation by 1 puts a float's exponent in a byte of its own. The others suit its low bits.
    std::pair best{cost_of(0), std::uint8_t{0}};
    for (const int tried : {1, 0 + xor_words, 16 + xor_words, 48 + xor_words, 80 + xor_words}) {
      const auto own = static_cast<std::uint8_t>(tried);
      best = std::min(best, {cost_of(own), own});
    }
    mode = best.second;
  }

 private:
  std::uint32_t word(std::size_t i) const { return load<std::uint32_t>(first_ + (i * stride_)); }

  const char* first_;
  std::size_t stride_;
  std::size_t count_;
};

}  // namespace

std::string encode_attributes(std::string_view elements, std::size_t stride, int version, Aim aim) {
  std::vector<Channel> channels;
  for (std::size_t byte = 0; byte < stride; byte += 4) {
    Channel& channel = channels.emplace_back(elements, stride, byte);
    if (version == 1) channel.choose_mode();
  }
  std::string stream(1, static_cast<char>(attributes_header + version));
  BytePrices prices(surcharges_for(version, aim));
  std::array<Plane, 4> planes;
  for (std::size_t start = 0; start < elements.size() / stride; start += block_elements(stride)) {
    const std::size_t block_start = stream.size();
    if (version == 1) stream.append(channels.size(), '\0');
    for (std::size_t i = 0; i < channels.size(); ++i) {
      const std::size_t count = channels[i].fill_planes(start, planes);
      unsigned modes = 0;
      for (std::size_t k = 0; k < 4; ++k) {
        const PlanePlan plan(planes[k], count, version, prices);
        plan.write(stream);
        modes |= static_cast<unsigned>(plan.mode()) << (2 * k);
      }
      if (version == 1) stream[block_start + i] = static_cast<char>(modes);
    }
    prices.learn(std::string_view(stream).substr(block_start));
  }
  stream.append(padded_tail_size(stride, version) - tail_size(stride, version), '\0');
  stream.append(elements.substr(0, stride)).append(elements.empty() ? stride : 0, '\0');
  for (std::size_t i = 0; i < channels.size() && version == 1; ++i) {
    stream.push_back(static_cast<char>(channels[i].mode));
  }
  return stream;
}

}  // namespace trilace::io::meshopt
