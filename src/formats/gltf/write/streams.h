// Accessors' data, gathered by kind into the streams that become buffer views.

#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "formats/gltf/accessors.h"
#include "formats/gltf/meshopt.h"
#include "formats/gltf/write/accessor_uses.h"

namespace trilace::io::gltf {

/// What the data of one stream has in common.
struct StreamFormat {
  int target = 0;
  StreamMode mode = StreamMode::attributes;
  meshopt::Filter filter = meshopt::Filter::none;
  std::size_t stride = 0;
  std::string kind = {};

  auto operator<=>(const StreamFormat&) const = default;
};

struct Stream {
  StreamFormat format;
  /// Codes, if there is a filter.
  std::string elements = {};
};

class StreamGatherer {
 public:
  StreamGatherer(const Model& model, Compression compression, Budget& budget)
      : model_(model), compression_(compression), budget_(budget) {}

  struct Place {
    std::size_t stream = 0;
    std::size_t offset = 0;
    /// That of indices may have changed.
    ScalarType type = ScalarType::float32;
  };

  /// Bytes that are there already are not added again.
  Place add(const Json& accessor, Role role, const AccessorUse& use);

  std::vector<Stream> streams;

 private:
  class Codebook;

  Place place(const StreamFormat& format, std::string elements);
  Place add_indices(const Json& accessor, const AccessorUse& use);
  /// Turns a run's padded elements into the codes that they were decoded from, if there are any.
  meshopt::Filter restore_codes(const Run& run, std::size_t stride, std::string& elements);

  const Model& model_;
  const Compression compression_;
  Budget& budget_;
  std::map<StreamFormat, std::size_t> numbers_;
  /// By a hash of the bytes.
  std::unordered_multimap<std::size_t, Place> known_;
  /// By view, and the bytes of an element that are in use.
  std::map<std::pair<std::size_t, std::size_t>, std::shared_ptr<Codebook>> codebooks_;
};

}  // namespace trilace::io::gltf
