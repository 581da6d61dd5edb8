#include <fmt/core.h>

#include <algorithm>

#include "core/try.h"
#include "formats/formats.h"
#include "formats/image/png.h"
#include "formats/output/output_set.h"
#include "trilace/ps1_files.h"
#include "trilace/ps1_looks.h"
#include "trilace/ps1_reading.h"

namespace trilace {
namespace {

struct PaletteView {
  const ps1::Tim* image = nullptr;
  std::size_t palette = 0;
};

/// The picture of a file of CLUTs alone shows them all.
std::size_t count_views(const ps1::Tim& image) {
  return image.pixels.halfwords.empty() ? 1 : ps1::count_palettes(image);
}

Result<std::vector<PaletteView>> views_of(std::span<const ps1::Tim> images,
                                          std::optional<std::uint32_t> palette,
                                          const std::filesystem::path& png) {
  constexpr std::size_t most_pictures = 4096;
  std::vector<PaletteView> views;
  std::size_t most_palettes = 1;
  for (const ps1::Tim& image : images) {
    const std::size_t count = count_views(image);
    most_palettes = std::max(most_palettes, count);
    if (palette != every_palette) {
      // Of several images, one with fewer palettes keeps its first.
      views.push_back({&image, palette < count ? palette.value_or(0) : 0});
      continue;
    }
    if (views.size() + count > most_pictures) {
      return Error{ErrorKind::too_large, fmt::format("{}: it would be over {} pictures, the limit",
                                                     png.string(), most_pictures)};
    }
    for (std::size_t i = 0; i < count; ++i) views.push_back({&image, i});
  }
  if (palette == every_palette || palette < most_palettes) return views;
  return Error{ErrorKind::bad_input, fmt::format("there is no palette {}: the input's are 0 to {}",
                                                 palette.value_or(0), most_palettes - 1)};
}

}  // namespace

Result<std::vector<ps1::Tim>> read_ps1_images(const std::filesystem::path& path, Files& files) {
  const ps1::FormatInfo* const info = io::find_ps1_format(path);
  if (info == nullptr || !info->has_images) {
    return Error{ErrorKind::invalid_argument,
                 path.string() + ": only a .tim, .spt, .vram or .hmd has images for a .png"};
  }
  TRILACE_TRY(const FileContents file, files.load(path));
  const auto bytes = std::as_bytes(std::span(file.bytes));
  if (info->content == ps1::Content::image)
    return ps1::read_images(bytes, info->format, path.string());
  TRILACE_TRY(ps1::Model model, ps1::read_model(bytes, info->format, path.string()));
  if (model.images.empty()) return Error{ErrorKind::bad_input, path.string() + ": has no images"};
  return std::move(model.images);
}

Result<WrittenFiles> write_ps1_images(std::span<const ps1::Tim> images,
                                      const std::filesystem::path& png, const WriteOptions& options,
                                      std::optional<std::uint32_t> palette) {
  if (!io::has_extension(png, ".png")) {
    return Error{ErrorKind::invalid_argument, png.string() + ": an image is only written as .png"};
  }
  TRILACE_TRY(const std::vector<PaletteView> views, views_of(images, palette, png));
  io::OutputSet output(options, {{}, png});
  TRILACE_TRY(const std::vector<std::filesystem::path> paths, output.name_parts(views.size()));
  for (std::size_t i = 0; i < views.size(); ++i) {
    const std::filesystem::path& path = paths[i];
    const Picture picture = ps1::picture_of(*views[i].image, views[i].palette);
    if (picture.pixels.empty()) {
      return Error{ErrorKind::bad_input, path.string() + ": the image has no whole pixel"};
    }
    if (!palette && count_views(*views[i].image) > 1) {
      output.lose("palettes after the first");
    }
    TRILACE_TRY(const std::string bytes, io::encode_png(picture));
    TRILACE_CHECK(output.add_bytes(path, bytes));
  }
  return output.commit();
}

}  // namespace trilace
