#include "trilace/gallery.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/try.h"
#include "formats/gltf/uri.h"
#include "formats/image/png.h"
#include "formats/json/json.h"
#include "formats/output/output_set.h"
#include "os/text.h"
#include "render/gallery_page.h"
#include "render/page_text.h"
#include "trilace/render.h"
#include "trilace/view.h"

namespace trilace {
namespace render::gallery {
namespace {

namespace fs = std::filesystem;
using io::Json;

constexpr std::string_view index_name = "index.html";
/// Cannot clash with extracted names: their folders have no dots, and their files end in an offset.
constexpr std::string_view helpers_name = "index.files";

/// A relative URL in which every byte of the path is only a name.
std::string url_of(const fs::path& path) { return io::gltf::uri_of_path(path.generic_string()); }

const fs::path* file_of(const GalleryFind& find, std::string_view extension) {
  const auto found = std::ranges::find_if(
      find.files, [&](const fs::path& file) { return io::has_extension(file, extension); });
  return found == find.files.end() ? nullptr : &*found;
}

/// The URLs of what a card shows, and of the page that a click opens. Either may be empty.
struct Preview {
  std::string picture;
  std::string viewer = {};
};

Result<Preview> write_preview(const GalleryFind& find, std::size_t number, const fs::path& folder,
                              const WriteOptions& options) {
  if (const fs::path* const image = file_of(find, ".png")) return Preview{url_of(*image)};
  const fs::path* const model = file_of(find, ".glb");
  if (model == nullptr) return Preview{};

  TRILACE_TRY(const LoadedMesh loaded, read_mesh(folder / *model, {.files = options.files}));
  TRILACE_TRY(const Rendering thumbnail, render_mesh(loaded.mesh, {.width = 240,
                                                                   .height = 180,
                                                                   .show = Showing::textured,
                                                                   .files = options.files,
                                                                   .is_draft = true}));
  TRILACE_TRY(const std::string png, io::encode_png(thumbnail.picture, /*is_hasty=*/true));
  io::OutputSet output(options);
  Preview preview{fmt::format("{}/{}.png", helpers_name, number)};
  TRILACE_CHECK(output.add_bytes(folder / preview.picture, png));
  if (find.triangles > 0 && check_view_page()) {
    TRILACE_TRY(const ViewPayload payload,
                view_payload(loaded.mesh, {.title = model->filename().string(),
                                           .source = *model,
                                           .opens_textured = true,
                                           .files = options.files}));
    TRILACE_CHECK(output.add_bytes(folder / helpers_name / fmt::format("{}.js", number),
                                   view_script(payload)));
    preview.viewer = fmt::format("{}/view.html#{}.js", helpers_name, number);
  }
  TRILACE_CHECK(output.commit());
  return preview;
}

/// What viewer/gallery_cards.js calls a find.
Json entry_of(const GalleryFind& find, const Preview& preview) {
  Json files(Json::Kind::array);
  for (const fs::path& file : find.files) files.push(url_of(file));
  const auto texts = [](std::span<const std::string> names) {
    Json list(Json::Kind::array);
    for (const std::string& name : names) list.push(io::to_utf8(name));
    return list;
  };
  return Json::object({{"format", io::to_utf8(find.format)},
                       {"source", io::to_utf8(find.source)},
                       {"member", find.member ? Json(io::to_utf8(*find.member)) : Json()},
                       {"offset", find.offset},
                       {"length", find.length},
                       {"triangles", find.triangles},
                       {"missingTextures", texts(find.missing_textures)},
                       {"textures", texts(find.textures)},
                       {"guessedTextures", texts(find.guessed_textures)},
                       {"duplicateOf", find.duplicate_of ? Json(*find.duplicate_of) : Json()},
                       {"files", std::move(files)},
                       {"picture", preview.picture},
                       {"viewer", preview.viewer}});
}

Result<void> write_pages(std::string_view entries, bool has_viewer, const fs::path& folder,
                         const WriteOptions& options) {
  io::OutputSet output(options);
  if (has_viewer) {
    TRILACE_TRY(const std::string viewer, shared_view_page());
    TRILACE_CHECK(output.add_bytes(folder / helpers_name / "view.html", viewer));
  }
  constexpr std::string_view mark = "@data@";
  const std::string_view page = gallery_template;
  const std::size_t at = page.find(mark);
  const std::string index = fmt::format("{}[{}]{}", page.substr(0, at), without_tags(entries),
                                        page.substr(at + mark.size()));
  TRILACE_CHECK(output.add_bytes(folder / index_name, index));
  TRILACE_CHECK(output.commit());
  return {};
}

}  // namespace
}  // namespace render::gallery

Result<void> check_gallery_folder(const std::filesystem::path& folder, bool overwrite,
                                  Files& files) {
  if (!io::is_folder(files, folder)) return {};
  TRILACE_CHECK(io::check_destination(files, folder / render::gallery::index_name, overwrite));
  const std::filesystem::path helpers = folder / render::gallery::helpers_name;
  const FileKind kind = files.link_status(helpers).kind;
  const bool is_folder = kind == FileKind::folder;
  if (kind == FileKind::none || (is_folder && overwrite)) return {};
  return Error{ErrorKind::file_system,
               fmt::format("{}: cannot write: {}", helpers.string(),
                           is_folder ? "it already exists; use " + mention_option("overwrite") +
                                           " to overwrite it"
                                     : "it is a file or a link, and not a folder")};
}

Result<WrittenGallery> write_gallery(std::span<const GalleryFind> finds,
                                     const std::filesystem::path& folder, bool overwrite,
                                     const Context& context, Files& files) {
  using namespace render::gallery;
  TRILACE_CHECK(check_gallery_folder(folder, overwrite, files));
  const WriteOptions options{.overwrite = overwrite, .files = files};
  // If this fails, so does each file, saying why.
  io::make_folders(files, folder / helpers_name);
  std::vector<Result<Preview>> previews(finds.size(), Preview{});
  context.for_each(finds.size(), [&](std::size_t i) {
    if (context.advance(1)) previews[i] = write_preview(finds[i], i, folder, options);
  });
  // It goes only if no model has filled it.
  if (io::is_folder(files, folder / helpers_name)) files.remove(folder / helpers_name);
  if (!context.advance(0)) return Error{ErrorKind::cancelled, "the gallery was cancelled"};

  WrittenGallery written{folder / index_name};
  std::string entries;
  bool has_viewer = false;
  for (std::size_t i = 0; i < finds.size(); ++i) {
    if (!previews[i]) written.errors.push_back(previews[i].error().message);
    const Preview preview = previews[i] ? *previews[i] : Preview{};
    has_viewer = has_viewer || !preview.viewer.empty();
    entries.append(i == 0 ? "" : ",\n").append(entry_of(finds[i], preview).dump(false));
  }
  TRILACE_CHECK(write_pages(entries, has_viewer, folder, options));
  return written;
}

}  // namespace trilace
