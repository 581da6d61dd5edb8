// The codec against itself. tests/cli/test_gltf_compression.py has it against meshoptimizer's.

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "formats/meshopt/codec.h"
#include "formats/meshopt/filters.h"
#include "support/triangles.h"

namespace trilace::test {
namespace {

using namespace io::meshopt;

/// With no slack after it, so that ASan sees a read past its end.
std::vector<char> without_slack(std::string_view bytes) { return {bytes.begin(), bytes.end()}; }

template <class Decoder>
bool decodes(Decoder decoder, std::string_view stream, std::size_t stride, std::span<char> out) {
  const std::vector<char> own = without_slack(stream);
  return decoder({own.data(), own.size()}, stride, out);
}

template <class Decoder>
void require_damage_is_safe(Decoder decoder, std::string stream, std::size_t stride,
                            std::size_t size) {
  std::vector<char> out(size);
  const std::size_t place = any_between(0, static_cast<std::uint32_t>(stream.size()) - 1);
  RC_ASSERT(!decodes(decoder, stream.substr(0, std::min<std::size_t>(place, 4)), stride, out));
  decodes(decoder, stream.substr(0, place), stride, out);
  stream[place] = static_cast<char>(any_between(0, 255));
  decodes(decoder, stream, stride, out);
}

std::span<char> bytes_of(Indices& indices) {
  return {reinterpret_cast<char*>(indices.data()), indices.size() * sizeof(std::uint32_t)};
}

RC_GTEST_PROP(Meshopt, AttributesComeBack, ()) {
  const std::size_t stride = 4 * std::size_t{any_between(1, any_between(1, 64))};
  std::string elements(stride * any_between(0, 600), '\0');
  std::minstd_rand random(any_between(1, 1000));
  for (std::size_t i = 0; i < elements.size(); ++i) {
    // Each byte of an element has deltas of its own size.
    const auto step = static_cast<int>(random() % (1U << (i % stride * 5 % 9)));
    elements[i] = static_cast<char>((i < stride ? 0 : elements[i - stride]) + step);
  }
  const std::string stream = encode_attributes(
      elements, stride, static_cast<int>(any_between(0, 1)), static_cast<Aim>(any_between(0, 1)));
  std::vector<char> out(elements.size());
  RC_ASSERT(decodes(decode_attributes, stream, stride, out));
  RC_ASSERT(out == without_slack(elements));
  require_damage_is_safe(decode_attributes, stream, stride, out.size());
}

RC_GTEST_PROP(Meshopt, TrianglesComeBackInTheirOrder, ()) {
  Indices indices = any_mesh().indices;
  const Indices second_draw = any_mesh().indices;
  indices.insert(indices.end(), {0, 1, 2, 0xFFFFFFFE, 1, 0x80000000});
  indices.insert(indices.end(), second_draw.begin(), second_draw.end());
  const std::string stream = encode_triangles(indices);
  Indices out(indices.size());
  RC_ASSERT(decodes(decode_triangles, stream, 4, bytes_of(out)));
  for (std::size_t i = 0; i < out.size(); i += 3) {
    RC_ASSERT(canonical(triangles_of({&out[i], 3})) == canonical(triangles_of({&indices[i], 3})));
  }
  require_damage_is_safe(decode_triangles, stream, 4, 4 * out.size());
}

RC_GTEST_PROP(Meshopt, IndicesComeBack, ()) {
  Indices indices = any_mesh().indices;
  indices.insert(indices.end(), {most_index, 0, most_index, most_index / 2});
  const std::string stream = encode_indices(indices);
  Indices out(indices.size());
  RC_ASSERT(decodes(decode_indices, stream, 4, bytes_of(out)));
  RC_ASSERT(out == indices);
  require_damage_is_safe(decode_indices, stream, 4, 4 * out.size());
}

TEST(Meshopt, DecodesTheSpecificationsExampleOfAGroup) {
  std::string stream = "\xA0\x02\x17\x5F\xF0\xBC\x77\xA9\x21";
  stream.append(1, '\0').append("\x34\xB5").append(3 + 32, '\0');
  std::vector<char> out(64);
  ASSERT_TRUE(decodes(decode_attributes, stream, 4, out));
  std::vector<int> deltas;
  for (std::size_t i = 0; i < out.size(); i += 4) {
    deltas.push_back(static_cast<std::int8_t>(out[i] - (i == 0 ? 0 : out[i - 4])));
  }
  EXPECT_THAT(deltas,
              ::testing::ElementsAre(-1, -4, -3, 26, -91, 0, -6, 6, -4, -4, 5, -5, 1, -1, 0, 0));
}

}  // namespace
}  // namespace trilace::test
