#include "codecs.h"

#include <draco/compression/decode.h>
#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>
#include <openctmpp.h>
#include <zstd.h>

#include <cmath>

#include "core/vector_math.h"

namespace trilace::bench {
namespace {

using draco::GeometryAttribute;

float grid_step(const Sample& sample) {
  const auto [low, high] = sample.bounds();
  return std::max({high[0] - low[0], high[1] - low[1], high[2] - low[2]}) /
         ((1 << compared_bits) - 1);
}

std::size_t zstd_bytes(std::span<const unsigned char> bytes) {
  std::vector<char> out(ZSTD_compressBound(bytes.size()));
  return ZSTD_compress(out.data(), out.size(), bytes.data(), bytes.size(), 19);
}

}  // namespace

struct DracoMesh::Held {
  std::unique_ptr<draco::Mesh> mesh;
};

DracoMesh::DracoMesh(const Sample& sample) : held_(new Held{std::make_unique<draco::Mesh>()}) {
  draco::Mesh& mesh = *held_->mesh;
  const auto count = static_cast<std::uint32_t>(sample.positions.size());
  mesh.set_num_points(count);
  GeometryAttribute layout;
  layout.Init(GeometryAttribute::POSITION, nullptr, 3, draco::DT_FLOAT32, false, 12, 0);
  mesh.attribute(mesh.AddAttribute(layout, true, count))
      ->buffer()
      ->Write(0, sample.positions.data(), 12 * std::size_t{count});
  const auto corner = [&](std::size_t i) { return draco::PointIndex(sample.indices[i]); };
  for (std::size_t i = 0; i < sample.indices.size(); i += 3)
    mesh.AddFace({corner(i), corner(i + 1), corner(i + 2)});
}

DracoMesh::DracoMesh(const Mesh& mesh) : held_(new Held) {
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(static_cast<int>(count_triangles(mesh)));
  const auto add = [&](GeometryAttribute::Type type, std::int8_t components, draco::DataType data,
                       const auto& value_at) {
    const int id = builder.AddAttribute(type, components, data);
    draco::FaceIndex face(0);
    for (const Part& part : mesh.parts) {
      for_each_triangle(part, [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        const std::array values{value_at(part, a), value_at(part, b), value_at(part, c)};
        builder.SetAttributeValuesForFace(id, face++, &values[0], &values[1], &values[2]);
      });
    }
  };
  add(GeometryAttribute::POSITION, 3, draco::DT_FLOAT32,
      [&](const Part&, std::uint32_t v) { return to_floats(mesh.positions[v]); });
  if (!mesh.normals.empty())
    add(GeometryAttribute::NORMAL, 3, draco::DT_FLOAT32,
        [&](const Part&, std::uint32_t v) { return mesh.normals[v]; });
  if (!mesh.uvs.empty())
    add(GeometryAttribute::TEX_COORD, 2, draco::DT_FLOAT32,
        [&](const Part&, std::uint32_t v) { return mesh.uvs[v]; });
  if (!mesh.colors.empty()) {
    add(GeometryAttribute::COLOR, 4, draco::DT_UINT8, [&](const Part&, std::uint32_t v) {
      std::array<std::uint8_t, 4> bytes;
      std::ranges::transform(mesh.colors[v], bytes.begin(), [](float x) {
        return static_cast<std::uint8_t>(std::lround(255 * x));
      });
      return bytes;
    });
  }
  if (mesh.materials.size() > 1)
    add(GeometryAttribute::GENERIC, 1, draco::DT_UINT16, [](const Part& part, std::uint32_t) {
      return static_cast<std::uint16_t>(part.material + 1);
    });
  held_->mesh = builder.Finalize();
}

DracoMesh::~DracoMesh() = default;

std::vector<char> DracoMesh::encode(int level, int normal_bits, int uv_bits) const {
  draco::Encoder encoder;
  encoder.SetSpeedOptions(10 - level, 10 - level);
  encoder.SetAttributeQuantization(GeometryAttribute::POSITION, compared_bits);
  encoder.SetAttributeQuantization(GeometryAttribute::NORMAL, normal_bits);
  encoder.SetAttributeQuantization(GeometryAttribute::TEX_COORD, uv_bits);
  draco::EncoderBuffer buffer;
  const draco::Status status = encoder.EncodeMeshToBuffer(*held_->mesh, &buffer);
  if (!status.ok()) throw std::runtime_error(status.error_msg_string());
  return std::move(*buffer.buffer());
}

Sample decode_draco(std::span<const char> bytes) {
  draco::DecoderBuffer buffer;
  buffer.Init(bytes.data(), bytes.size());
  const std::unique_ptr<draco::Mesh> mesh = draco::Decoder().DecodeMeshFromBuffer(&buffer).value();
  const draco::PointAttribute& positions = *mesh->GetNamedAttribute(GeometryAttribute::POSITION);
  Sample sample{"", Indices(3 * std::size_t{mesh->num_faces()}),
                std::vector<std::array<float, 3>>(mesh->num_points())};
  for (draco::PointIndex i(0); i < mesh->num_points(); ++i)
    positions.GetMappedValue(i, &sample.positions[i.value()]);
  for (std::uint32_t i = 0; i < sample.indices.size(); ++i)
    sample.indices[i] = mesh->face(draco::FaceIndex(i / 3))[i % 3].value();
  return sample;
}

std::size_t meshoptimizer_bytes(const Sample& sample) {
  const float step = grid_step(sample);
  const auto low = sample.bounds()[0];
  std::vector<std::array<std::uint16_t, 4>> vertices;
  for (const auto& position : sample.positions) {
    const auto on = [&](std::size_t axis) {
      return static_cast<std::uint16_t>(std::lround((position[axis] - low[axis]) / step));
    };
    vertices.push_back({on(0), on(1), on(2), 0});
  }
  Indices indices(sample.indices.size());
  meshopt_optimizeVertexCacheStrip(indices.data(), sample.indices.data(), indices.size(),
                                   vertices.size());
  vertices.resize(meshopt_optimizeVertexFetch(vertices.data(), indices.data(), indices.size(),
                                              vertices.data(), vertices.size(), 8));
  std::vector<unsigned char> coded_vertices(meshopt_encodeVertexBufferBound(vertices.size(), 8));
  coded_vertices.resize(meshopt_encodeVertexBufferLevel(
      coded_vertices.data(), coded_vertices.size(), vertices.data(), vertices.size(), 8, 2, 1));
  std::vector<unsigned char> coded_indices(
      meshopt_encodeIndexBufferBound(indices.size(), vertices.size()));
  coded_indices.resize(meshopt_encodeIndexBuffer(coded_indices.data(), coded_indices.size(),
                                                 indices.data(), indices.size()));
  return zstd_bytes(coded_vertices) + zstd_bytes(coded_indices);
}

std::size_t openctm_bytes(const Sample& sample) {
  CTMexporter exporter;
  exporter.DefineMesh(sample.positions[0].data(), static_cast<CTMuint>(sample.positions.size()),
                      sample.indices.data(), static_cast<CTMuint>(sample.indices.size() / 3),
                      nullptr);
  exporter.CompressionMethod(CTM_METHOD_MG2);
  exporter.CompressionLevel(9);
  exporter.VertexPrecision(grid_step(sample));
  std::size_t size = 0;
  exporter.SaveCustom(
      [](const void*, CTMuint count, void* total) {
        *static_cast<std::size_t*>(total) += count;
        return count;
      },
      &size);
  return size;
}

}  // namespace trilace::bench
