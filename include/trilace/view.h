// A web page that shows a mesh, runs the command's jobs on it and saves the result. It works from
// disk, and makes no request to any network.

#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "trilace/flatten.h"
#include "trilace/mesh_file.h"

namespace trilace {

/// A browser has the memory for no more. A mesh counts once, however many instances it has.
inline constexpr std::uint64_t max_view_triangles = 10'000'000;
inline constexpr std::uint64_t max_view_bytes = 360'000'000;
inline constexpr std::uint64_t max_view_instances = 2'000'000;
/// With each instance. A browser gives up on a frame that takes seconds.
inline constexpr std::uint64_t max_view_drawn_triangles = 200'000'000;

/// The TIM and TOD files, or folders of them, that a PlayStation model is read with.
struct CompanionPaths {
  std::vector<std::filesystem::path> textures = {};
  std::vector<std::filesystem::path> motions = {};
};

struct ViewOptions {
  /// The page's heading, in UTF-8 or else Latin-1.
  std::string title;
  /// The mesh's file, after which the page names what it saves. It tells nothing of where that is.
  std::filesystem::path source = {};
  /// Lets a texture from outside its asset's folder be copied into the page.
  bool outside_files = false;
  /// The page opens on the textured view, whatever the format of the source.
  bool opens_textured = false;
  /// Where linked textures are looked for.
  std::reference_wrapper<Files> files = system_files();
};

/// A mesh as the page holds it: as files.
struct ViewPayload {
  /// It holds no `<`, so it is safe inside a script element.
  std::string json;
  /// As drawn.
  std::uint64_t triangles = 0;
  /// Those of reading, and the textures that are left out.
  std::vector<std::string> warnings = {};
};

/// Holds a copy of the mesh, and warns of what that loses. Fails if it fails `check_mesh` or is
/// past the limits above, or a texture lies outside its asset's folder.
Result<ViewPayload> view_payload(const Mesh& mesh, const ViewOptions& options);

/// The same for what `flatten_small_parts` gives. There is at least one mesh, and all have the same
/// materials.
Result<ViewPayload> view_payload(std::span<const InstancedMesh> meshes, const ViewOptions& options);

/// The same for any file that `read_mesh` takes. It holds the file and its companions as they are,
/// but for the paths in them. The commands that the page shows name `companions`.
Result<ViewPayload> read_view_payload(const std::filesystem::path& path,
                                      const ReadOptions& options = {},
                                      const CompanionPaths& companions = {});

/// Fails, saying what is missing, if trilace was built without the page.
Result<void> check_view_page();

/// One HTML file that holds the payload, and can load nothing. It fails as `check_view_page` does.
Result<std::string> view_page(const ViewPayload& payload);

/// The page with no mesh in it, which opens the user's files.
Result<std::string> app_page();

/// One page for many payloads: `page.html#finds/7.js` shows the file `finds/7.js` beside it, which
/// holds a `view_script`. Each step of that path is letters, digits, `_`, `-` and `.`, and does not
/// start with a dot.
Result<std::string> shared_view_page();
std::string view_script(const ViewPayload& payload);

}  // namespace trilace
