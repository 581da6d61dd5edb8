#include "render/material_images.h"

#include <fmt/core.h>

#include <map>

#include "core/channels.h"
#include "core/try.h"
#include "formats/common/linked_files.h"

namespace trilace::render {
namespace {

class ImageGatherer {
 public:
  ImageGatherer(const std::string& name, Files& files, bool outside_files)
      : name_(name), files_(files), outside_files_(outside_files) {}

  Result<void> add(const Material& material) {
    if (!material.flaw.empty()) {
      gathered.warnings.push_back(fmt::format("{}: a material's {}", name_, material.flaw));
    }
    const std::array maps{material.find(TextureRole::base_color),
                          material.find(TextureRole::emissive), separate_opacity_map(material)};
    ShownMaps& shown = gathered.maps.emplace_back();
    for (std::size_t i = 0; i < maps.size(); ++i) {
      if (maps[i] == nullptr) continue;
      TRILACE_TRY(const std::optional<std::size_t> image, image_of(*maps[i]));
      if (image) shown[i] = {maps[i], *image};
    }
    return {};
  }

  MaterialImages gathered;

 private:
  /// Its number in `gathered.images`, unless it cannot be shown.
  Result<std::optional<std::size_t>> image_of(const TextureMap& map) {
    const auto found = io::find_texture_file(files_, map, outside_files_);
    if (!found) return io::with_path(name_, found.error());
    const std::optional<std::filesystem::path>& file = *found;
    const auto [known, is_new] =
        images_.try_emplace({file ? file->string() : map.path, map.image.bytes.data()});
    if (!is_new) return known->second;

    FileContents image{map.image.bytes, map.image.owner};
    if (file) {
      TRILACE_TRY(image, files_.load(*file));
    }
    if (!is_image(image.bytes)) {
      gathered.warnings.push_back(
          fmt::format("{}: the texture {} is {}", name_, map.is_embedded() ? "inside it" : map.path,
                      file || map.is_embedded() ? "no image that a browser shows" : "not found"));
    } else {
      known->second = gathered.images.size();
      gathered.images.push_back(std::move(image));
    }
    return known->second;
  }

  const std::string& name_;
  Files& files_;
  bool outside_files_;
  std::map<std::pair<std::string, const char*>, std::optional<std::size_t>> images_;
};

}  // namespace

bool is_image(std::string_view bytes) {
  return !io::image_type_of(bytes).media_type.empty() || bytes.starts_with("BM") ||
         bytes.starts_with("GIF8");
}

Result<MaterialImages> gather_images(std::span<const Material> materials, const std::string& name,
                                     Files& files, bool outside_files) {
  ImageGatherer gatherer(name, files, outside_files);
  for (const Material& material : materials) TRILACE_CHECK(gatherer.add(material));
  return std::move(gatherer.gathered);
}

}  // namespace trilace::render
