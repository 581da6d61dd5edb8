#include "coded_size.h"

#include <meshoptimizer.h>
#include <zlib.h>

#include <cstring>

namespace trilace::bench {
namespace {

using Bytes = std::vector<unsigned char>;

double deflated_size(const Bytes& bytes) {
  uLongf size = compressBound(bytes.size());
  Bytes out(size);
  compress2(out.data(), &size, bytes.data(), bytes.size(), Z_DEFAULT_COMPRESSION);
  return static_cast<double>(size);
}

}  // namespace

double gzipped_size(std::vector<std::uint32_t> indices, const CodedValues& coded) {
  std::vector<float> values = coded.values;
  const std::size_t row_size = coded.components * sizeof(float);
  const std::size_t count =
      meshopt_optimizeVertexFetch(values.data(), indices.data(), indices.size(), values.data(),
                                  values.size() / coded.components, row_size);
  Bytes stream(meshopt_encodeIndexBufferBound(indices.size(), count));
  stream.resize(
      meshopt_encodeIndexBuffer(stream.data(), stream.size(), indices.data(), indices.size()));
  double total = deflated_size(stream);
  std::size_t first = 0;
  for (const std::size_t size : coded.attribute_sizes) {
    const std::size_t padded = size + (size % 2);
    // The bias keeps a small signed value's high byte still, as if it had none.
    constexpr std::int32_t bias = 128;
    std::vector<std::uint16_t> elements(count * padded);
    for (std::size_t i = 0; i < count * size; ++i) {
      const float value = values[(i / size * coded.components) + first + (i % size)];
      elements[(i / size * padded) + (i % size)] =
          static_cast<std::uint16_t>(static_cast<std::int32_t>(value) + (first == 0 ? 0 : bias));
    }
    stream.resize(meshopt_encodeVertexBufferBound(count, 2 * padded));
    stream.resize(meshopt_encodeVertexBufferLevel(stream.data(), stream.size(), elements.data(),
                                                  count, 2 * padded, 0, 0));
    total += deflated_size(stream);
    first += size;
  }
  return total;
}

}  // namespace trilace::bench
