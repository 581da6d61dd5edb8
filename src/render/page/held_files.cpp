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
#include "render/page/cut_paths.h"
#include "render/page/shown_paths.h"
#include "trilace/lace.h"
#include "trilace/pack.h"

namespace trilace::render {
namespace {

namespace fs = std::filesystem;

class OriginalsHolder {
 public:
  OriginalsHolder(const fs::path& source, const CompanionPaths& given, const ReadOptions& reading)
      : source_(source),
        given_(given),
        reading_(reading),
        files_(reading.files),
        folder_(io::folder_of(files_, source)) {}

  Result<HeldFiles> run() {
    const FileFormat& format = *io::find_format(source_);
    held_.input = source_.filename();
    TRILACE_TRY(FileContents file, files_.load(source_));
    // Sony's binary formats hold no paths.
    const bool has_links = !format.is_ps1 || format.extension == ".rsd";
    if (format.is_packed) {
      TRILACE_CHECK(add_packed(std::move(file)));
    } else if (has_links) {
      TRILACE_CHECK(add_text(std::move(file), held_.input));
    } else {
      held_.files[held_.input] = std::move(file);
    }
    if (format.is_ps1) TRILACE_CHECK(add_ps1_companions(format));
    if (has_links) TRILACE_CHECK(add_named(format));
    if (held_.size() > max_view_bytes) give_up("its own files are too large");
    if (needs_copy_) held_.files.clear();
    return std::move(held_);
  }

 private:
  void give_up(std::string_view why) {
    needs_copy_ = true;
    held_.difference = fmt::format("a copy of the mesh, since {}", why);
  }

  void note_cut() {
    if (!needs_copy_) held_.difference = "the mesh's files with the paths in them cut short";
  }

  Result<void> add(const fs::path& file, const fs::path& place) {
    TRILACE_TRY(held_.files[place.lexically_normal()], files_.load(file));
    return {};
  }

  Result<void> add_text(FileContents file, const fs::path& place) {
    TRILACE_TRY(const std::optional<std::string> cut, cut_paths_in_file(file, place));
    if (cut) note_cut();
    const FileContents& held = held_.files[place] = cut ? padded_contents(*cut) : std::move(file);
    texts_.push_back(held.bytes);
    return {};
  }

  /// A copy would have no cells to show, so the links are shortened in the file.
  Result<void> add_packed(FileContents file) {
    const auto bytes = std::as_bytes(std::span(file.bytes));
    TRILACE_TRY(const Lace lace, Lace::open(bytes, {.name = source_.string()}));
    TRILACE_TRY(const LaceContents contents, lace.contents());
    bool leaves_folder = false;
    for (const Material& material : contents.materials) {
      for (const TextureMap& map : material.textures)
        leaves_folder |= shown_link(map.path) != map.path;
      const auto has_path = [](const std::string& text) { return cut_paths(text).has_value(); };
      if (std::ranges::any_of(material.mtl.others, has_path) || has_path(material.extras))
        give_up("its materials name other folders");
    }
    if (leaves_folder) {
      const auto shorten = [](TextureMap& map) { map.path = std::string(shown_link(map.path)); };
      TRILACE_TRY(const Packed edited,
                  join_packed(std::array{JoinInput{bytes, source_.string(), shorten}}));
      file = padded_contents(
          {reinterpret_cast<const char*>(edited.bytes.data()), edited.bytes.size()});
      note_cut();
    }
    held_.files[held_.input] = std::move(file);
    return {};
  }

  /// A link that was cut leads to the mesh's folder.
  fs::path place_of(const io::NamedFile& named, const FileFormat& format) {
    const fs::path place =
        named.path.lexically_normal().lexically_relative(folder_.lexically_normal());
    const bool is_outside = place.empty() || *place.begin() == "..";
    if (is_outside && held_.difference.empty()) give_up("its own files name other folders");
    const auto spells_it = [&](std::string_view text) {
      return text.find(named.uri.empty() ? named.name : named.uri) != std::string_view::npos;
    };
    const bool is_cut =
        !held_.difference.empty() && !format.is_packed && std::ranges::none_of(texts_, spells_it);
    return is_outside || is_cut ? named.path.filename() : place;
  }

  /// Whatever else an asset names stays out of the page.
  Result<void> add_named_file(const io::NamedFile& named, const FileFormat& format) {
    using Role = io::NamedFile::Role;
    const fs::path place = place_of(named, format);
    if (const auto [known, is_new] = origins_.try_emplace(place, named.path); !is_new) {
      if (!files_.is_same_file(known->second, named.path))
        give_up("two of its files have one name");
      return {};
    }
    TRILACE_TRY(FileContents file, files_.load(named.path));
    if (named.role == Role::material_library || (format.is_ps1 && !io::is_ps1_image(place))) {
      const bool is_library = format.is_ps1 || io::has_extension(place, ".mtl") ||
                              file.bytes.find("newmtl") != std::string_view::npos;
      return is_library ? add_text(std::move(file), place) : Result<void>();
    }
    if (named.role == Role::buffer && !io::has_extension(place, ".bin"))
      give_up("a buffer of it may be another kind of file");
    if (named.role == Role::buffer || format.is_ps1 || is_image(file.bytes))
      held_.files[place] = std::move(file);
    return {};
  }

  Result<void> add_named(const FileFormat& format) {
    std::vector<io::NamedFile> all = io::files_named_by(files_, source_, reading_.companions);
    std::erase_if(all, [&](const io::NamedFile& named) {
      return !io::is_file(files_, named.path) ||
             !(reading_.outside_files ||
               reading_.companions->links->is_within_reach(files_, named.path, folder_));
    });
    // The libraries come first, since they spell the images' names.
    for (const bool takes_images : {false, true}) {
      for (const io::NamedFile& named : all) {
        if ((named.role == io::NamedFile::Role::image) == takes_images)
          TRILACE_CHECK(add_named_file(named, format));
      }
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
    const fs::path shown = shown_path(files_, *path, source_);
    return add(file, io::is_folder(files_, *path) ? shown / io::relative_path(files_, file, *path)
                                                  : shown);
  }

  void add_arguments(std::string_view option, std::span<const fs::path> given) {
    for (const fs::path& path : given) {
      if (std::ranges::count(used_paths_, &path) == 0) continue;
      held_.arguments.emplace_back(option, shown_path(files_, path, source_).generic_string());
    }
  }

  Result<void> add_ps1_companions(const FileFormat& format) {
    const auto& [textures, motions] = given_;
    TRILACE_TRY(const io::Ps1Sources used, io::ps1_sources(source_, reading_));
    const auto holds_only_images = [&](const fs::path& file) {
      return io::is_ps1_image(file) || files_.status(file).size == ps1::display::vram_bytes;
    };
    if (!std::ranges::all_of(used.textures, holds_only_images) ||
        (format.extension == ".rsd" && !textures.empty())) {
      give_up("its textures lie among other data");
      return {};
    }
    for (const fs::path& file : used.textures) TRILACE_CHECK(add_companion(file, textures));
    for (const fs::path& file : used.motions) TRILACE_CHECK(add_companion(file, motions));
    add_arguments("textures", textures);
    add_arguments("motion", motions);
    const Ps1Pose& pose = reading_.pose;
    if (pose.kind != Ps1Pose::Kind::usual)
      held_.arguments.emplace_back("pose", pose.kind == Ps1Pose::Kind::rest ? "rest" : "first");
    if (!pose.clip.empty()) held_.arguments.emplace_back("clip", pose.clip);
    if (pose.frame) held_.arguments.emplace_back("frame", std::to_string(*pose.frame));
    return {};
  }

  const fs::path& source_;
  const CompanionPaths& given_;
  const ReadOptions& reading_;
  Files& files_;
  const fs::path folder_;
  HeldFiles held_;
  bool needs_copy_ = false;
  /// Of the held files that name others.
  std::vector<std::string_view> texts_;
  /// Where each place has its file from.
  std::map<fs::path, fs::path> origins_;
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

Result<HeldFiles> hold_originals(const fs::path& source, const CompanionPaths& given,
                                 const ReadOptions& reading) {
  TRILACE_TRY(HeldFiles held, OriginalsHolder(source, given, reading).run());
  if (reading.outside_files) held.arguments.emplace_back("outside_files", "yes");
  return held;
}

}  // namespace trilace::render
