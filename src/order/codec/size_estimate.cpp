// Stands in for the codec by a sequence of symbols for the triangles and one for each component's
// deltas, and for deflate by their entropy and a greedy search for matches, as in LZ77.

#include "order/codec/size_estimate.h"

#include <algorithm>

#include "core/byte_reader.h"
#include "core/rough_log.h"

namespace trilace {
namespace {

class DeflateEstimator {
 public:
  explicit DeflateEstimator(const Context& context) : latest_(1 << hash_bits, context) {}

  /// In sixteenths.
  std::uint64_t bits_of(std::span<const std::uint8_t> symbols) {
    std::array<std::uint32_t, 256> prices = {};
    for (const std::uint8_t symbol : symbols) ++prices[symbol];
    for (std::uint32_t& price : prices)
      price = std::max(rough_log2(symbols.size()) - rough_log2(price), least_price);
    const int bits = std::min<int>(hash_bits, static_cast<int>(std::bit_width(symbols.size() | 1)));
    std::fill_n(latest_.begin(), 1 << bits, 0);
    std::uint64_t total = 0;
    for (std::size_t at = 0; at < symbols.size();) {
      std::size_t length = 0;
      std::uint32_t literals = 0;
      if (at + 8 <= symbols.size()) {
        const std::uint64_t hash = (load<std::uint64_t>(&symbols[at]) << 16) * 0x9E3779B97F4A7C15;
        const std::size_t from = std::exchange(
            latest_[static_cast<std::size_t>(hash >> (64 - bits))], static_cast<std::uint32_t>(at));
        const std::size_t most =
            at - from - 1 < window ? std::min(symbols.size() - at, longest_match) : 0;
        for (; length < most && symbols[from + length] == symbols[at + length]; ++length) {
          literals += prices[symbols[at + length]];
        }
      }
      const bool matches = literals > match_price;
      total += matches ? match_price : prices[symbols[at]];
      at += matches ? length : 1;
    }
    return total;
  }

 private:
  static constexpr int hash_bits = 13;
  /// Deflate's 32 KiB hold the planes of about so many vertices.
  static constexpr std::size_t window = 8192;
  static constexpr std::size_t longest_match = 256;
  static constexpr std::uint32_t match_price = 24 * 16;
  static constexpr std::uint32_t least_price = 2;

  /// By a hash of six symbols: where they last began.
  Scratch<std::uint32_t> latest_;
};

struct IndexSymbols {
  Scratch<std::uint8_t> codes;
  /// The deltas of the indices that are spelled out.
  Scratch<std::uint8_t> data;
  /// The vertices in the order of their first use.
  Scratch<std::uint32_t> vertices;
};

/// A triangle's code is a hash of its corners' ages in the FIFO, whichever comes first.
IndexSymbols index_symbols_of(const TriangleList& list, const Context& context) {
  constexpr std::uint32_t fifo_size = 14;
  constexpr std::uint32_t untouched = 0xFFFFFFFF;
  IndexSymbols symbols{Scratch<std::uint8_t>(list.size(), context), Scratch<std::uint8_t>(context),
                       Scratch<std::uint32_t>(context)};
  symbols.vertices.reserve(list.vertex_count);
  Scratch<std::array<std::uint32_t, 2>> known(list.vertex_count, {untouched, 0}, context);
  std::uint32_t clock = fifo_size;
  std::uint32_t last = 0;
  for (std::uint32_t t = 0; t < list.size(); ++t) {
    const std::uint32_t start = clock;
    std::uint32_t code = 0;
    for (const std::uint32_t vertex : std::span(list[t], 3)) {
      auto& [number, loaded_at] = known[vertex];
      std::uint32_t kind = start - loaded_at;
      if (number == untouched) {
        number = static_cast<std::uint32_t>(symbols.vertices.size());
        symbols.vertices.push_back(vertex);
        kind = fifo_size;
      } else if (kind >= fifo_size) {
        const std::uint32_t delta = number - std::exchange(last, number);
        kind = fifo_size + std::min(delta + 2, 4U);
        if (delta + 1 > 2) symbols.data.push_back(static_cast<std::uint8_t>(delta));
        if (delta + 64 >= 128) symbols.data.push_back(static_cast<std::uint8_t>(delta >> 7));
      }
      if (kind >= fifo_size) loaded_at = ++clock;
      code += ((kind + 1) * (kind + 7) * 0x9E3779B1U) >> 20;
    }
    symbols.codes[t] = static_cast<std::uint8_t>(code);
  }
  return symbols;
}

}  // namespace

std::uint64_t estimate_coded_bits(const TriangleList& list, const VertexValues& values,
                                  const Context& context) {
  const IndexSymbols indices = index_symbols_of(list, context);
  DeflateEstimator deflate(context);
  std::uint64_t total = deflate.bits_of(indices.codes) + deflate.bits_of(indices.data);
  const std::size_t count = indices.vertices.size();
  // Within this, the differences fit in 32 bits.
  const Float4 limit = Float4{} + 0x1p29F;
  Scratch<std::uint8_t> lows(4 * count, context);
  for (std::size_t lanes = 0; lanes < values.row_size(); ++lanes) {
    Int4 previous = {};
    Int4 any = {};
    for (std::size_t i = 0; i < count; ++i) {
      const Float4 value = values.row(indices.vertices[i])[lanes];
      const auto own = convert<Int4>(lane_min(lane_max(value, -limit), limit));
      const Int4 delta = own - std::exchange(previous, own);
      for (std::size_t k = 0; k < 4; ++k)
        lows[(k * count) + i] = static_cast<std::uint8_t>(delta[k]);
      any |= delta;
      // The bytes above cost about what they add to the logarithm, and as much again for carries.
      total += static_cast<std::uint64_t>(
          VertexValues::sum_of(VertexValues::bits_of(convert<Float4>(delta) * (1.0F / 64))));
    }
    for (std::size_t k = 0; k < 4; ++k) {
      if (any[k] != 0) total += deflate.bits_of(std::span(lows).subspan(k * count, count));
    }
  }
  return total / 16;
}

}  // namespace trilace
