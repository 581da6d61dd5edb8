#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/common/expansion.h"
#include "formats/json/json.h"
#include "formats/meshopt/filters.h"
#include "os/system.h"

namespace trilace::io::gltf {

/// OpenGL's numbers, which glTF uses.
inline constexpr int vertex_target = 34962;
inline constexpr int index_target = 34963;

/// Elements as a meshopt filter stores them, and as it decodes them. Rounding again would lose
/// precision, so data that is reordered looks its codes up here.
struct FilterCodes {
  meshopt::Filter filter = meshopt::Filter::none;
  std::size_t stride = 0;
  FileContents codes = {};
  FileContents values = {};
};

struct View {
  FileContents data;
  /// 0 where elements are tightly packed.
  std::size_t stride = 0;
  /// `data` as meshopt compresses it, if the view is stored that way.
  FileContents compressed = {};
  /// Set if its data has come through a filter.
  std::shared_ptr<const FilterCodes> filtered = {};
  /// Accessors have left it, so its data is of use only to any that are still there.
  bool is_vacated = false;

  /// Sets `data` to what the filter makes of them.
  void set_codes(meshopt::Filter filter, std::size_t code_size, std::string codes);
};

/// A document and the bytes of its buffer views. Buffers exist only in files: what the JSON says of
/// them, and of where views lie in them, is set on writing.
struct Model {
  Json root;
  std::vector<View> views;
  /// Chunks of a GLB file that follow the two which glTF defines.
  FileContents further_chunks;

  std::size_t add_view(FileContents data, int target = 0, std::size_t stride = 0);
  /// Leaves four zeros, since a view must have a length and removing it would renumber the others.
  void empty_view(std::size_t view);
};

FileContents owned(std::string bytes);

constexpr std::size_t round_up(std::size_t size, std::size_t multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

/// Instances, accessors that overlap or have no data, and compression all let an asset expand.
class Budget : public Expansion {
 public:
  /// Call it before allocating. It throws, naming `at`, once the total is over the limit.
  void spend(const Json& at, std::size_t count, std::size_t size);
};

/// Takes an extension off an object, and leaves no empty "extensions".
void remove_extension(Json& object, std::string_view name);
/// Takes an extension off the root's lists. True if it was on one.
bool unlist_extension(Json& root, std::string_view name);
/// Puts an extension on both of those lists.
void require_extension(Json& root, std::string_view name);
bool is_used(const Json& root, std::string_view extension);
bool is_required(const Json& root, std::string_view extension);

}  // namespace trilace::io::gltf
