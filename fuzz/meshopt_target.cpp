#include "formats/meshopt/codec.h"
#include "formats/meshopt/filters.h"
#include "support.h"
#include "targets.h"

namespace trilace::fuzz {
namespace {

using namespace io::meshopt;

void fuzz_attribute_stream(std::string_view stream, std::size_t stride, std::size_t count) {
  std::vector<char> out(stride * count);
  if (!decode_attributes(stream, stride, out)) return;
  const std::string again = encode_attributes({out.data(), out.size()}, stride,
                                              static_cast<int>(count % 2), Aim::least_gzipped);
  std::vector<char> back(out.size());
  require(decode_attributes(again, stride, back) && back == out, "attributes come back");
}

}  // namespace

// A stride, a count of two bytes, and a stream, whose own first byte tells the mode.
void fuzz_meshopt(std::string_view input) {
  if (input.size() < 3) return;
  const std::size_t stride = 4 + (4 * (static_cast<std::size_t>(input[0]) % 64));
  const std::size_t count =
      static_cast<std::uint8_t>(input[1]) + (256 * (static_cast<std::size_t>(input[2]) % 8));
  const std::vector<std::byte> copy = exact_copy(input.substr(3));
  const std::string_view stream(reinterpret_cast<const char*>(copy.data()), copy.size());
  fuzz_attribute_stream(stream, stride, count);

  const std::size_t index_size = stride == 4 ? 4 : 2;
  std::vector<char> indices(count * index_size);
  decode_indices(stream, index_size, indices);
  indices = std::vector<char>(count / 3 * 3 * index_size);
  decode_triangles(stream, index_size, indices);

  const auto filter = static_cast<io::meshopt::Filter>(count % filter_names.size());
  std::vector<char> codes(stream.begin(),
                          stream.end() - static_cast<std::ptrdiff_t>(stream.size() % stride));
  if (suits_stride(filter, stride)) decode_filter(filter, stride, codes);
}

}  // namespace trilace::fuzz
