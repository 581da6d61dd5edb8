// Triangles are coded against two FIFOs of recent edges and vertices: a byte names an edge, and
// whether the third vertex is new, recent or given by a delta. Other indices are plain deltas.

#include <algorithm>
#include <array>
#include <utility>

#include "core/byte_reader.h"
#include "formats/meshopt/codec.h"

namespace trilace::io::meshopt {
namespace {

/// Their low bit is a version. Version 0 is older than both extensions.
constexpr char triangles_header = '\xE1';
constexpr char indices_header = '\xD1';
constexpr std::size_t indices_tail_size = 4;

/// A triangle's code is two nibbles: its edge, then its third vertex.
constexpr unsigned no_edge = 15;
constexpr unsigned new_vertex = 0;
constexpr unsigned before_last = 13;
constexpr unsigned after_last = 14;
constexpr unsigned given_vertex = 15;
/// With no edge, a byte of two such nibbles follows for the second and third vertex, unless the
/// code's own nibble picks one from the table in the tail.
constexpr unsigned starts_new = 14;
constexpr unsigned starts_given = 15;
constexpr std::size_t table_size = 16;

/// The pairs that a triangle with a new first vertex most often has.
constexpr std::array<std::uint8_t, table_size> usual_pairs{
    0x00, 0x01, 0x10, 0x02, 0x20, 0x03, 0x30, 0x04, 0x40, 0x12, 0x21, 0x13, 0x31, 0x05};

using Triangle = std::array<std::uint32_t, 3>;

template <class T>
class Fifo {
 public:
  static constexpr unsigned size = 16;

  /// 0 is the latest.
  T operator[](unsigned age) const { return entries_[(clock_ - 1 - age) % size]; }
  /// The entry that is overwritten has no code, so it is written in any case.
  void push_if(bool condition, T entry) {
    entries_[clock_ % size] = entry;
    clock_ += condition ? 1 : 0;
  }
  void push(T entry) { push_if(true, entry); }

  /// The least age from `first` up to `end` at which `entry` is, or else `end`.
  unsigned find(T entry, unsigned first, unsigned end) const {
    for (unsigned age = first; age < end && age < clock_; ++age) {
      if ((*this)[age] == entry) return age;
    }
    return end;
  }

 private:
  std::array<T, size> entries_ = {};
  std::size_t clock_ = 0;
};

/// What encoder and decoder both keep.
struct TriangleState {
  Fifo<std::uint64_t> edges;
  Fifo<std::uint32_t> vertices;
  std::uint32_t next = 0;
  std::uint32_t last = 0;

  static std::uint64_t edge(std::uint32_t from, std::uint32_t to) {
    return from | (std::uint64_t{to} << 32);
  }

  void push_across_edge(const Triangle& t, bool is_recent) {
    edges.push(edge(t[2], t[1]));
    edges.push(edge(t[0], t[2]));
    vertices.push_if(!is_recent, t[2]);
  }

  void push_apart(const Triangle& t, unsigned pair) {
    const auto is_loaded = [](unsigned code) { return code == new_vertex || code == given_vertex; };
    edges.push(edge(t[1], t[0]));
    vertices.push(t[0]);
    vertices.push_if(is_loaded(pair / 16), t[1]);
    push_across_edge(t, !is_loaded(pair % 16));
  }
};

std::uint32_t zigzag(std::uint32_t delta) { return (delta << 1) ^ (0 - (delta >> 31)); }
std::uint32_t unzigzag(std::uint32_t code) { return (code >> 1) ^ (0 - (code & 1)); }

void put_leb128(std::string& out, std::uint32_t value) {
  for (; value >= 128; value >>= 7) out.push_back(static_cast<char>(value | 128));
  out.push_back(static_cast<char>(value));
}

/// Reads at most 5 bytes.
std::uint32_t take_leb128(const char*& in) {
  std::uint32_t value = 0;
  for (unsigned shift = 0; shift < 32; shift += 7) {
    const auto byte = static_cast<std::uint8_t>(*in++);
    value |= std::uint32_t{byte & 127U} << shift;
    if (byte < 128) break;
  }
  return value;
}

Triangle rotated(const Triangle& t, std::size_t first) {
  return {t[first], t[(first + 1) % 3], t[(first + 2) % 3]};
}

class TriangleEncoder {
 public:
  char encode(const Triangle& triangle) {
    // Nothing else could bring `next` back for another draw.
    const bool restarts = state_.next > 3 && triangle == Triangle{0, 1, 2};
    unsigned age = no_edge;
    std::size_t first = 0;
    for (std::size_t k = 0; k < 3 && !restarts; ++k) {
      const unsigned own =
          state_.edges.find(TriangleState::edge(triangle[k], triangle[(k + 1) % 3]), 0, age);
      if (own < std::exchange(age, own)) first = k;
    }
    if (age != no_edge) return code_of(age, encode_third(rotated(triangle, first)));
    if (restarts) state_ = restarted();
    const auto found =
        static_cast<std::size_t>(std::ranges::find(triangle, state_.next) - triangle.begin());
    return code_of(no_edge, encode_apart(rotated(triangle, found % 3), restarts));
  }

  const std::string& data() const { return data_; }

 private:
  static char code_of(unsigned high, unsigned low) { return static_cast<char>((16 * high) + low); }

  /// Forgetting the FIFOs keeps the new draw from naming the old one's vertices, which would leave
  /// `next` behind.
  TriangleState restarted() const { return {{}, {}, 0, state_.last}; }

  void give(std::uint32_t vertex) {
    put_leb128(data_, zigzag(vertex - std::exchange(state_.last, vertex)));
  }

  bool take_if_next(std::uint32_t vertex) {
    if (vertex != state_.next) return false;
    ++state_.next;
    return true;
  }

  unsigned encode_third(const Triangle& t) {
    unsigned code = take_if_next(t[2]) ? new_vertex : state_.vertices.find(t[2], 1, before_last);
    const bool is_recent = code != new_vertex && code != before_last;
    if (code == before_last) {
      if (t[2] + 1 == state_.last || t[2] == state_.last + 1) {
        code = t[2] + 1 == state_.last ? before_last : after_last;
        state_.last = t[2];
      } else {
        code = given_vertex;
        give(t[2]);
      }
    }
    state_.push_across_edge(t, is_recent);
    return code;
  }

  unsigned encode_apart(const Triangle& t, bool restarts) {
    const bool is_first_new = take_if_next(t[0]);
    const auto code_for = [&](std::uint32_t vertex) {
      return take_if_next(vertex) ? new_vertex : state_.vertices.find(vertex, 0, 14) + 1;
    };
    const unsigned second = code_for(t[1]);
    const unsigned third = code_for(t[2]);
    const unsigned pair = (16 * second) + third;
    state_.push_apart(t, pair);
    const auto place =
        static_cast<unsigned>(std::ranges::find(usual_pairs, pair) - usual_pairs.begin());
    if (is_first_new && place < starts_new && !restarts) return place;
    data_.push_back(static_cast<char>(pair));
    if (!is_first_new) give(t[0]);
    if (second == given_vertex) give(t[1]);
    if (third == given_vertex) give(t[2]);
    return is_first_new ? starts_new : starts_given;
  }

  TriangleState state_;
  std::string data_;
};

/// A triangle reads at most 16 bytes of data, which the table after them covers.
class TriangleDecoder {
 public:
  TriangleDecoder(const char* data, const char* table, bool has_steps)
      : data_(data), table_(table), recent_end_(has_steps ? before_last : given_vertex) {}

  const char* data() const { return data_; }

  Triangle decode(unsigned code) {
    if (code / 16 == no_edge) return decode_apart(code % 16);
    const std::uint64_t edge = state_.edges[code / 16];
    const unsigned third = code % 16;
    Triangle t{static_cast<std::uint32_t>(edge), static_cast<std::uint32_t>(edge >> 32), 0};
    if (third < recent_end_) {
      // Arithmetic, since a branch on this would be a guess.
      const std::uint32_t is_new = third == new_vertex ? 1 : 0;
      t[2] = (state_.next & (0 - is_new)) | (state_.vertices[third] & (is_new - 1));
      state_.next += is_new;
      state_.push_across_edge(t, is_new == 0);
    } else {
      t[2] = third == given_vertex ? take_given() : state_.last += (2 * (third - before_last)) - 1;
      state_.push_across_edge(t, false);
    }
    return t;
  }

 private:
  std::uint32_t take_given() { return state_.last += unzigzag(take_leb128(data_)); }

  std::uint32_t take_vertex(unsigned code) {
    if (code == new_vertex) return state_.next++;
    return code == given_vertex ? take_given() : state_.vertices[code - 1];
  }

  Triangle decode_apart(unsigned start) {
    const unsigned pair = static_cast<std::uint8_t>(start < starts_new ? table_[start] : *data_++);
    if (start >= starts_new && pair == 0) state_.next = 0;
    const Triangle t{start == starts_given ? take_given() : state_.next++, take_vertex(pair / 16),
                     take_vertex(pair % 16)};
    state_.push_apart(t, pair);
    return t;
  }

  TriangleState state_;
  const char* data_;
  const char* const table_;
  const unsigned recent_end_;
};

template <class Index>
bool decode_triangles_as(std::string_view stream, std::span<char> out) {
  const std::size_t count = out.size() / (3 * sizeof(Index));
  if (stream.size() < 1 + count + table_size || (stream[0] | 1) != triangles_header) return false;
  const char* const table = &stream[stream.size() - table_size];
  TriangleDecoder decoder(&stream[1 + count], table, stream[0] == triangles_header);
  char* to = out.data();
  for (const char code : stream.substr(1, count)) {
    if (decoder.data() > table) return false;
    const Triangle triangle = decoder.decode(static_cast<std::uint8_t>(code));
    store(to, static_cast<Index>(triangle[0]));
    store(to + sizeof(Index), static_cast<Index>(triangle[1]));
    store(to + (2 * sizeof(Index)), static_cast<Index>(triangle[2]));
    to += 3 * sizeof(Index);
  }
  return decoder.data() == table;
}

template <class Index>
bool decode_indices_as(std::string_view stream, std::span<char> out) {
  if (stream.size() <= indices_tail_size || (stream[0] | 1) != indices_header) return false;
  const char* in = &stream[1];
  const char* const end = &stream[stream.size() - indices_tail_size];
  std::array<std::uint32_t, 2> baselines = {};
  for (std::size_t at = 0; at < out.size(); at += sizeof(Index)) {
    if (in >= end) return false;
    const std::uint32_t code = take_leb128(in);
    store(&out[at], static_cast<Index>(baselines[code % 2] += unzigzag(code / 2)));
  }
  return in == end;
}

}  // namespace

std::string encode_triangles(std::span<const std::uint32_t> list) {
  std::string stream(1 + (list.size() / 3), triangles_header);
  TriangleEncoder encoder;
  for (std::size_t i = 0; i < list.size(); i += 3) {
    stream[1 + (i / 3)] = encoder.encode({list[i], list[i + 1], list[i + 2]});
  }
  stream.append(encoder.data());
  stream.append(usual_pairs.begin(), usual_pairs.end());
  return stream;
}

bool decode_triangles(std::string_view stream, std::size_t stride, std::span<char> out) {
  return stride == 2 ? decode_triangles_as<std::uint16_t>(stream, out)
                     : decode_triangles_as<std::uint32_t>(stream, out);
}

std::string encode_indices(std::span<const std::uint32_t> indices) {
  std::string stream(1, indices_header);
  std::array<std::uint32_t, 2> baselines = {};
  std::uint32_t baseline = 0;
  for (const std::uint32_t index : indices) {
    // A delta that takes a second byte may start another run, and the old one may come back.
    constexpr std::uint32_t one_byte = 64;
    if (zigzag(index - baselines[baseline]) >= one_byte) baseline = 1 - baseline;
    put_leb128(stream, (2 * zigzag(index - std::exchange(baselines[baseline], index))) + baseline);
  }
  stream.append(indices_tail_size, '\0');
  return stream;
}

bool decode_indices(std::string_view stream, std::size_t stride, std::span<char> out) {
  return stride == 2 ? decode_indices_as<std::uint16_t>(stream, out)
                     : decode_indices_as<std::uint32_t>(stream, out);
}

}  // namespace trilace::io::meshopt
