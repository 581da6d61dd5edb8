#include "render/page/held_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/try.h"
#include "formats/common/base64.h"
#include "formats/common/linked_files.h"
#include "formats/formats.h"
#include "formats/gltf/uri.h"
#include "formats/named_files.h"
#include "formats/ps1/companions.h"
#include "formats/ps1/preview.h"
#include "os/text.h"
#include "ps1/display/vram.h"
#include "render/material_images.h"
#include "render/page/shown_paths.h"
#include "trilace/lace.h"
#include "trilace/pack.h"

namespace trilace::render {
namespace {

namespace fs = std::filesystem;

/// Where a mesh file has its comments and links: all of a text, or what comes before binary data.
std::string_view leading_text(std::string_view bytes) {
  constexpr std::size_t glb_headers = 20;
  if (bytes.starts_with("glTF")) bytes.remove_prefix(std::min(glb_headers, bytes.size()));
  return bytes.substr(0, bytes.find('\0'));
}

class OriginalsHolder {
 public:
  OriginalsHolder(const ViewOptions& options, const ReadOptions& reading)
      : options_(options),
        reading_(reading),
        files_(options.files),
        folder_(io::folder_of(files_, options.source)) {}

  Result<HeldFiles> run() {
    const FileFormat& format = *io::find_format(options_.source);
    held_.input = options_.source.filename();
    TRILACE_CHECK(format.is_packed ? add_packed() : add_text(options_.source, held_.input));
    if (format.is_ps1) TRILACE_CHECK(add_ps1_companions(format));
    if (!format.is_ps1 || format.extension == ".rsd") TRILACE_CHECK(add_named(format));
    if (held_.size() > max_view_bytes) held_.why_copied = "its own files are too large";
    if (!held_.why_copied.empty()) held_.files.clear();
    return std::move(held_);
  }

 private:
  Result<void> add(const fs::path& file, const fs::path& place) {
    TRILACE_TRY(held_.files[place.lexically_normal()], files_.load(file));
    return {};
  }

  Result<void> add_text(const fs::path& file, const fs::path& place) {
    TRILACE_CHECK(add(file, place));
    const FileContents& contents = held_.files[place.lexically_normal()];
    const FileContents text = io::is_marked_utf16(contents.bytes)
                                  ? io::decode_text(contents).value_or(contents)
                                  : contents;
    if (names_outside_path(leading_text(text.bytes))) note_outside_path();
    return {};
  }

  void note_outside_path() { held_.why_copied = "its own files name other folders"; }

  /// A copy would have no cells to show, so the links are shortened in the file.
  Result<void> add_packed() {
    TRILACE_CHECK(add(options_.source, held_.input));
    const auto leaves_folder = [](const Material& material) {
      return std::ranges::any_of(material.textures, [](const TextureMap& texture) {
        return shown_link(texture.path) != texture.path;
      });
    };
    FileContents& file = held_.files[held_.input];
    const auto bytes = std::as_bytes(std::span(file.bytes));
    TRILACE_TRY(const Lace lace, Lace::open(bytes, {.name = options_.source.string()}));
    TRILACE_TRY(const LaceContents contents, lace.contents());
    if (std::ranges::none_of(contents.materials, leaves_folder)) return {};
    const auto shorten = [](TextureMap& map) { map.path = std::string(shown_link(map.path)); };
    TRILACE_TRY(const Packed edited,
                join_packed(std::array{JoinInput{bytes, options_.source.string(), shorten}}));
    file =
        padded_contents({reinterpret_cast<const char*>(edited.bytes.data()), edited.bytes.size()});
    return {};
  }

  bool may_hold(const fs::path& file) const {
    return io::is_file(files_, file) &&
           (options_.outside_files ||
            reading_.companions->links->is_within_reach(files_, file, folder_));
  }

  Result<void> add_named(const FileFormat& format) {
    for (const io::NamedFile& named :
         io::files_named_by(files_, options_.source, reading_.companions)) {
      fs::path place = named.path.lexically_normal().lexically_relative(folder_.lexically_normal());
      if (place.empty() || *place.begin() == "..") {
        if (!format.is_packed) note_outside_path();
        place = named.path.filename();
      }
      if (!may_hold(named.path)) continue;
      const bool is_text = named.role == io::NamedFile::Role::material_library || format.is_ps1;
      TRILACE_CHECK(is_text ? add_text(named.path, place) : add(named.path, place));
      // Whatever else a material names stays out of the page.
      const std::string_view bytes = held_.files[place].bytes;
      const bool is_texture = is_image(bytes) || bytes.starts_with("\xABKTX");
      if (named.role == io::NamedFile::Role::image && !format.is_ps1 && !is_texture)
        held_.files.erase(place);
    }
    return {};
  }

  /// Its place follows from the first of the user's paths that leads to it.
  Result<void> add_companion(const fs::path& file, std::span<const fs::path> given) {
    const auto leads_to_it = [&](const fs::path& path) {
      return files_.is_same_file(path, file) || io::is_inside(files_, file, path);
    };
    const auto path = std::ranges::find_if(given, leads_to_it);
    if (path == given.end()) return add(file, file.filename());
    used_paths_.push_back(&*path);
    const fs::path shown = shown_path(files_, *path, options_.source);
    return add(file, io::is_folder(files_, *path) ? shown / io::relative_path(files_, file, *path)
                                                  : shown);
  }

  void add_arguments(std::string_view option, std::span<const fs::path> given) {
    for (const fs::path& path : given) {
      if (std::ranges::count(used_paths_, &path) == 0) continue;
      held_.arguments.emplace_back(option,
                                   shown_path(files_, path, options_.source).generic_string());
    }
  }

  Result<void> add_ps1_companions(const FileFormat& format) {
    const auto& [textures, motions] = options_.companions;
    TRILACE_TRY(const io::Ps1Sources used, io::ps1_sources(options_.source, reading_));
    const auto holds_only_images = [&](const fs::path& file) {
      return io::is_ps1_image(file) || files_.status(file).size == ps1::display::vram_bytes;
    };
    if (!std::ranges::all_of(used.textures, holds_only_images) ||
        (format.extension == ".rsd" && !textures.empty())) {
      held_.why_copied = "its textures lie among other data";
      return {};
    }
    for (const fs::path& file : used.textures) TRILACE_CHECK(add_companion(file, textures));
    for (const fs::path& file : used.motions) TRILACE_CHECK(add_companion(file, motions));
    add_arguments("textures", textures);
    add_arguments("motion", motions);
    const Ps1Pose& pose = options_.pose;
    if (pose.kind != Ps1Pose::Kind::usual)
      held_.arguments.emplace_back("pose", pose.kind == Ps1Pose::Kind::rest ? "rest" : "first");
    if (!pose.clip.empty()) held_.arguments.emplace_back("clip", pose.clip);
    if (pose.frame) held_.arguments.emplace_back("frame", std::to_string(*pose.frame));
    return {};
  }

  const ViewOptions& options_;
  const ReadOptions& reading_;
  Files& files_;
  const fs::path folder_;
  HeldFiles held_;
  std::vector<const fs::path*> used_paths_;
};

}  // namespace

std::uint64_t HeldFiles::size() const {
  std::uint64_t total = 0;
  for (const auto& file : files) total += file.second.bytes.size();
  return total;
}

void HeldFiles::append_json(std::string& json) const {
  json.reserve(json.size() + static_cast<std::size_t>(size() / 3 * 4) + (256 * (files.size() + 1)));
  json += R"("files":{)";
  for (const auto& [path, contents] : files) {
    json += fmt::format(R"({}"{}":")", json.ends_with('{') ? "" : ",",
                        io::gltf::uri_of_path(path.generic_string()));
    io::append_base64(std::as_bytes(std::span(contents.bytes)), json);
    json += '"';
  }
  json += '}';
}

Result<HeldFiles> hold_originals(const ViewOptions& options, const ReadOptions& reading) {
  TRILACE_TRY(HeldFiles held, OriginalsHolder(options, reading).run());
  if (options.outside_files) held.arguments.emplace_back("outside_files", "yes");
  return held;
}

}  // namespace trilace::render
