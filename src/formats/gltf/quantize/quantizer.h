#pragma once

#include "formats/gltf/quantize/editor.h"
#include "trilace/gltf_options.h"

namespace trilace::io::gltf {

/// What the steps of quantizing share.
struct Quantizer {
  const Asset& asset;
  /// Its nodes, skins and prototypes, without meshes.
  const Scene& scene;
  /// From each node's space.
  const std::vector<Transform> world;
  const QuantizeOptions& options;
  const Compression compression;
  const Context& context;
  Model& model;
  AccessorEditor editor;
  QuantizationError error = {};

  void raise(double QuantizationError::* kind, double value) {
    error.*kind = std::max(error.*kind, value);
  }
};

/// Positions and their morph targets. Returns the longest side of each mesh, in its own space.
std::vector<double> quantize_positions(Quantizer& quantizer);
/// Normals, tangents, UVs, colours and skin weights.
void quantize_attributes(Quantizer& quantizer);
/// `mesh_sizes` is what `quantize_positions` gave.
void quantize_animations(Quantizer& quantizer, std::span<const double> mesh_sizes);

}  // namespace trilace::io::gltf
