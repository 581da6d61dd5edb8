// The rows of `scripts/bench compress` that need meshoptimizer in the same process.

#include <meshoptimizer.h>

#include <cmath>

#include "coded_size.h"
#include "formats/meshopt/codec.h"
#include "formats/meshopt/filters.h"
#include "samples.h"
#include "suite.h"
#include "trilace/triangle_order.h"

namespace trilace::bench {
namespace {

namespace meshopt = io::meshopt;
using Stream = std::vector<unsigned char>;

/// On 14 bits, as gltfpack has them.
CodedValues coded_positions(const Sample& sample) {
  const auto [low, high] = sample.bounds();
  const float side = std::max({high[0] - low[0], high[1] - low[1], high[2] - low[2]});
  CodedValues coded{{}, 3, {3}};
  for (const auto& position : sample.positions) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      coded.values.push_back(std::round((position[axis] - low[axis]) / side * 16383));
    }
  }
  return coded;
}

/// Their time over ours, for a stream of theirs.
template <class Theirs, class Ours>
double decoding_speed(const Stream& stream, std::size_t count, std::size_t stride, Theirs theirs,
                      Ours ours) {
  std::vector<char> expected(count * stride);
  std::vector<char> found(expected.size());
  const std::string_view text(reinterpret_cast<const char*>(stream.data()), stream.size());
  const double ratio =
      best_seconds([&] { theirs(expected.data(), count, stride, stream.data(), stream.size()); },
                   0.02) /
      best_seconds([&] { ours(text, stride, found); }, 0.02);
  if (found != expected) throw std::runtime_error("the two decoders disagree");
  return ratio;
}

double filter_speed(const Sample& sample) {
  std::vector<float> directions;
  for (const auto& [x, y, z] : sample.positions) directions.insert(directions.end(), {x, y, z, 0});
  const std::size_t count = sample.positions.size();
  std::vector<char> codes(4 * count);
  meshopt_encodeFilterOct(codes.data(), count, 4, 8, directions.data());
  std::vector<char> own;
  const auto reset = [&] { own = codes; };
  return best_seconds([&] { meshopt_decodeFilterOct(own.data(), count, 4); }, 0.02, reset) /
         best_seconds([&] { meshopt::decode_filter(meshopt::Filter::octahedral, 4, own); }, 0.02,
                      reset);
}

std::array<double, 5> measure_codec(const Sample& sample) {
  const CodedValues coded = coded_positions(sample);
  Indices ours = sample.indices;
  must(order_triangles(ours, sample.positions.size()));
  Indices list = peer_order(sample);
  std::array<double, 5> figures{gzipped_size(ours, coded) / gzipped_size(list, coded)};

  std::vector<std::array<std::uint16_t, 4>> points(sample.positions.size());
  for (std::size_t i = 0; i < coded.values.size(); ++i) {
    points[i / 3][i % 3] = static_cast<std::uint16_t>(coded.values[i]);
  }
  const std::size_t count = meshopt_optimizeVertexFetch(points.data(), list.data(), list.size(),
                                                        points.data(), points.size(), 8);
  for (const std::size_t version : {0U, 1U}) {
    Stream stream(meshopt_encodeVertexBufferBound(count, 8));
    stream.resize(meshopt_encodeVertexBufferLevel(stream.data(), stream.size(), points.data(),
                                                  count, 8, 3, static_cast<int>(version)));
    figures[1 + version] =
        decoding_speed(stream, count, 8, meshopt_decodeVertexBuffer, meshopt::decode_attributes);
  }
  Stream stream(meshopt_encodeIndexBufferBound(list.size(), count));
  stream.resize(meshopt_encodeIndexBuffer(stream.data(), stream.size(), list.data(), list.size()));
  figures[3] = decoding_speed(
      stream, list.size(), 4, [](auto... all) { return meshopt_decodeIndexBuffer(all...); },
      meshopt::decode_triangles);
  figures[4] = filter_speed(sample);
  return figures;
}

}  // namespace

void run_compress_suite(Benchmark& benchmark) {
  constexpr std::array<std::string_view, 5> headings{"gzipped", "version 0", "version 1",
                                                     "triangles", "filter"};
  Table table(benchmark, "The default order's size, and decoding speed, over meshoptimizer's",
              headings);
  for (const Sample& sample : load_samples(benchmark.meshes))
    table.add(sample.name, measure_codec(sample));
  const std::vector<double> means = table.finish();
  benchmark.rows.push_back(
      {"compress: default order, gzipped, over meshoptimizer's order", means[0], 1.05, 1, true});
  constexpr std::array names{"attributes, version 0", "attributes, version 1", "triangles",
                             "the octahedral filter"};
  for (std::size_t i = 0; i < names.size(); ++i) {
    benchmark.rows.push_back(
        {std::string("compress: decoding speed, ") + names[i], means[i + 1], 0.5, 1, false});
  }
}

}  // namespace trilace::bench
