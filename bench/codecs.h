// The peers' compressed formats.

#pragma once

#include <memory>

#include "samples.h"
#include "trilace/mesh.h"

namespace trilace::bench {

/// The precision of positions wherever sizes are compared.
inline constexpr int compared_bits = 14;

class DracoMesh {
 public:
  explicit DracoMesh(const Sample& sample);
  /// With its normals, UVs and colours, and each triangle's material.
  explicit DracoMesh(const Mesh& mesh);
  ~DracoMesh();

  /// `level` is `draco_encoder`'s, from 0 to 10.
  std::vector<char> encode(int level, int normal_bits = 8, int uv_bits = 10) const;

 private:
  struct Held;
  std::unique_ptr<Held> held_;
};

Sample decode_draco(std::span<const char> bytes);

/// Strip order, its vertex and index codecs, then zstd at level 19.
std::size_t meshoptimizer_bytes(const Sample& sample);
/// MG2 at level 9.
std::size_t openctm_bytes(const Sample& sample);

}  // namespace trilace::bench
