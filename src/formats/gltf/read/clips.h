#pragma once

#include <map>
#include <optional>

#include "formats/gltf/asset.h"

namespace trilace::io::gltf {

class ClipReader {
 public:
  ClipReader(const Asset& asset, Budget& budget) : asset_(asset), budget_(budget) {}

  /// With a track for each channel. None if the animation is damaged, which leaves the triangles
  /// beyond doubt.
  std::optional<Clip> read(const Json& animation);

 private:
  Clip::Track track_of(const Json& channel, const Json& samplers);
  std::shared_ptr<const std::vector<float>> numbers_of(const Json& reference);

  const Asset& asset_;
  Budget& budget_;
  /// By accessor.
  std::map<std::size_t, std::shared_ptr<const std::vector<float>>> numbers_;
};

}  // namespace trilace::io::gltf
