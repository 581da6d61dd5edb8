#include "trilace/gallery.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/try.h"
#include "formats/gltf/uri.h"
#include "formats/image/png.h"
#include "formats/json/json.h"
#include "formats/output/output_set.h"
#include "os/text.h"
#include "render/page/held_files.h"
#include "render/page/page_template.h"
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

/// The URLs of what a card shows, and of the script that gives the page the find's files. Either
/// may be empty.
struct Preview {
  std::string picture;
  std::string script = {};
};

Result<std::string> thumbnail_of(const fs::path& model, Files& files) {
  TRILACE_TRY(const LoadedMesh loaded, read_mesh(model, {.files = files}));
  TRILACE_TRY(const Rendering thumbnail, render_mesh(loaded.mesh, {.width = 240,
                                                                   .height = 180,
                                                                   .show = Showing::textured,
                                                                   .files = files,
                                                                   .is_draft = true}));
  return io::encode_png(thumbnail.picture, /*is_hasty=*/true);
}

/// A page on disk can load the files beside it only as scripts.
Result<std::string> script_of(const GalleryFind& find, const fs::path& folder, Files& files) {
  HeldFiles held;
  for (const fs::path& file : find.files) {
    if (io::has_extension(file, ".png")) continue;
    TRILACE_TRY(held.files[file], files.load(folder / file));
  }
  ViewPayload payload{"{"};
  held.append_json(payload.json);
  payload.json += '}';
  return view_script(payload);
}

Result<Preview> write_preview(const GalleryFind& find, std::size_t number, bool is_used,
                              const fs::path& folder, const WriteOptions& options) {
  const fs::path* const image = file_of(find, ".png");
  const fs::path* const model = file_of(find, ".glb");
  io::OutputSet output(options);
  Preview preview{image != nullptr ? url_of(*image) : ""};
  if (model != nullptr) {
    preview.picture = fmt::format("{}/{}.png", helpers_name, number);
    TRILACE_TRY(const std::string png, thumbnail_of(folder / *model, options.files));
    TRILACE_CHECK(output.add_bytes(folder / preview.picture, png));
  }
  if ((model != nullptr || is_used) && check_view_page()) {
    preview.script = fmt::format("{}/{}.js", helpers_name, number);
    TRILACE_TRY(const std::string script, script_of(find, folder, options.files));
    TRILACE_CHECK(output.add_bytes(folder / preview.script, script));
  }
  TRILACE_CHECK(output.commit());
  return preview;
}

/// For each find, whether a model takes a texture or a motion from it.
std::vector<bool> used_finds(std::span<const GalleryFind> finds) {
  std::vector<bool> is_used(finds.size());
  for (const GalleryFind& find : finds) {
    for (const std::size_t other : find.companions) {
      if (other < finds.size()) is_used[other] = true;
    }
  }
  return is_used;
}

/// What viewer/src/gallery/finds.ts calls a find.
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
                       {"companions", Json::array_of(find.companions)},
                       {"moves", find.moves},
                       {"isPosed", find.is_posed},
                       {"files", std::move(files)},
                       {"picture", preview.picture},
                       {"script", preview.script}});
}

/// For a build without the page: thumbnails that lead to their files. URLs need no escaping.
std::string plain_index(std::span<const GalleryFind> finds, std::span<const Preview> previews,
                        std::string_view members) {
  std::string page =
      R"(<!doctype html><meta charset="utf-8"><title>Gallery</title>)"
      "<style>figure { display: inline-block; width: 240px; overflow-wrap: anywhere } "
      "img { max-width: 100% }</style>\n";
  for (std::size_t i = 0; i < finds.size(); ++i) {
    page += "<figure>";
    if (!previews[i].picture.empty())
      page += fmt::format(R"(<img loading="lazy" alt="" src="{}">)", previews[i].picture);
    for (const fs::path& file : finds[i].files)
      page += fmt::format(R"(<br><a href="{0}">{0}</a>)", url_of(file));
    page += "</figure>\n";
  }
  return page +
         fmt::format(R"(<script type="application/json" id="data">{{{}}}</script>)", members);
}

Result<void> write_index(std::span<const GalleryFind> finds, std::span<const Preview> previews,
                         const fs::path& path, const WriteOptions& options) {
  std::string entries;
  for (std::size_t i = 0; i < finds.size(); ++i)
    entries.append(i == 0 ? "" : ",\n").append(entry_of(finds[i], previews[i]).dump(false));
  const std::string members = fmt::format(R"("finds":[{}])", without_tags(entries));
  const Result<std::string> page = fill_page(members, true);
  io::OutputSet output(options);
  TRILACE_CHECK(output.add_bytes(path, page ? *page : plain_index(finds, previews, members)));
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
  const std::vector<bool> is_used = used_finds(finds);
  std::vector<Result<Preview>> outcomes(finds.size(), Preview{});
  context.for_each(finds.size(), [&](std::size_t i) {
    if (context.advance(1)) outcomes[i] = write_preview(finds[i], i, is_used[i], folder, options);
  });
  // It goes only if no model has filled it.
  if (io::is_folder(files, folder / helpers_name)) files.remove(folder / helpers_name);
  if (!context.advance(0)) return Error{ErrorKind::cancelled, "the gallery was cancelled"};

  WrittenGallery written{folder / index_name};
  std::vector<Preview> previews;
  for (const Result<Preview>& outcome : outcomes) {
    if (!outcome) written.errors.push_back(outcome.error().message);
    previews.push_back(outcome ? *outcome : Preview{});
  }
  TRILACE_CHECK(write_index(finds, previews, written.index, options));
  return written;
}

}  // namespace trilace
