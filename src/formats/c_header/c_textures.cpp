#include "formats/c_header/c_textures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <set>
#include <tuple>

#include "core/channels.h"
#include "core/material/material_losses.h"
#include "core/try.h"
#include "formats/c_header/c_words.h"
#include "formats/common/linked_files.h"
#include "formats/common/source.h"
#include "formats/image/decode.h"

namespace trilace::io {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t tmem_size = 4096;

/// The map that goes into the image's alpha, or null.
const TextureMap* alpha_map(const Material& material) {
  const TextureMap* const map = separate_opacity_map(material);
  return map != nullptr && map->has_mapping_of(*shown_map(material)) ? map : nullptr;
}

/// In the smallest format that holds it: 4 or 8 bits of grey, 4 bits with a palette, or 16 bits. A
/// palette takes half of the memory, so one of 256 colours gains nothing. Rows fill words of 8
/// bytes.
std::uint64_t bytes_in_tmem(const Picture& picture) {
  constexpr std::size_t small_palette = 16;
  std::set<Pixel> colors;
  bool is_gray = true;
  for (const Pixel& pixel : picture.pixels) {
    if (colors.size() <= small_palette) colors.insert(pixel);
    is_gray = is_gray && pixel[0] == pixel[1] && pixel[0] == pixel[2];
  }
  const auto at_depth = [&](std::uint64_t bits) {
    return ((picture.width * bits) + 63) / 64 * 8 * picture.height;
  };
  const bool is_few = colors.size() <= small_palette;
  if (is_gray) return at_depth(is_few ? 4 : 8);
  return is_few ? std::min(at_depth(16), at_depth(4) + (tmem_size / 2)) : at_depth(16);
}

class CTextureLoader {
 public:
  explicit CTextureLoader(const WriteOptions& options) : options_(options) {}

  void add(const Material& material) {
    Result<std::uint32_t> number = no_id;
    if (shown_map(material) != nullptr) number = number_of(material);
    textures.numbers.push_back(number ? *number : no_id);
    if (!number) note_flaw(number.error());
  }

  CTextures textures;

 private:
  static std::string name_of(const TextureMap& map) {
    return map.is_embedded() ? "an embedded texture" : "the texture " + excerpt(map.path);
  }

  void note_flaw(const Error& error) { textures.flaws.insert(error.message); }

  /// Empty for no map.
  Result<FileContents> contents_of(const TextureMap* map) {
    if (map == nullptr) return FileContents{};
    if (map->is_embedded()) return FileContents{map->image.bytes, map->image.owner};
    TRILACE_TRY(const auto file, find_texture_file(options_.files, *map, options_.outside_files));
    if (!file) return Error{ErrorKind::bad_input, "cannot find " + name_of(*map)};
    FileContents& contents = files_[*file];
    if (!contents.owner) {
      TRILACE_TRY(contents, options_.files.get().load(*file));
    }
    return contents;
  }

  static Result<Picture> picture_of(const TextureMap* map, const FileContents& contents) {
    return map != nullptr ? decode_image(contents.bytes, name_of(*map)) : Picture{};
  }

  Result<void> make_png(const TextureMap* base, const TextureMap* alpha,
                        const FileContents& alpha_file, CImage& image) const {
    TRILACE_TRY(Picture picture, picture_of(base, image.contents));
    if (alpha != nullptr) {
      TRILACE_TRY(const Picture alphas, picture_of(alpha, alpha_file));
      const Picture* const colors = base != nullptr ? &picture : nullptr;
      picture =
          combine_channels({{{colors, 0}, {colors, 1}, {colors, 2}, channel_of(*alpha, alphas)}});
    }
    if (alpha != nullptr || image_type_of(image.contents.bytes).extension != ".png") {
      TRILACE_TRY(const std::string bytes, encode_png(picture));
      image.contents = padded_contents(bytes);
      image.is_converted = true;
    }
    image.width = picture.width;
    image.height = picture.height;
    if (options_.header.sdk.textures.has_tmem) image.tmem_bytes = bytes_in_tmem(picture);
    return {};
  }

  Result<std::uint32_t> number_of(const Material& material) {
    const TextureMap* const base = material.find(TextureRole::base_color);
    const TextureMap* alpha = alpha_map(material);
    TRILACE_TRY(const FileContents colors, contents_of(base));
    Result<FileContents> alphas = contents_of(alpha);
    if (!alphas) {
      note_flaw(alphas.error());
      alpha = nullptr;
      alphas = FileContents{};
    }
    const Key key{colors.bytes, alphas->bytes, alpha != nullptr ? alpha->channel : Channel::usual};
    const auto [known, is_new] = numbers_.try_emplace(key, no_id);
    if (!is_new || (base == nullptr && alpha == nullptr)) return known->second;

    CImage image{.contents = colors, .material = textures.numbers.size()};
    Result<void> made = make_png(base, alpha, *alphas, image);
    if (!made && base != nullptr && alpha != nullptr) {
      note_flaw(made.error());
      made = make_png(base, nullptr, {}, image);
    }
    if (!made) note_flaw(made.error());
    if (image.contents.bytes.empty()) return no_id;
    textures.images.push_back(std::move(image));
    return known->second = static_cast<std::uint32_t>(textures.images.size() - 1);
  }

  using Key = std::tuple<std::string_view, std::string_view, Channel>;

  const WriteOptions& options_;
  std::map<fs::path, FileContents> files_;
  std::map<Key, std::uint32_t> numbers_;
};

/// A PNG file from beside its asset, whose name any file system and makefile can take.
bool keeps_its_name(const CImage& image, const TextureMap& map) {
  const auto is_plain = [](char c) {
    return !c_word({&c, 1}, false).empty() || c == '_' || c == '-' || c == '.';
  };
  return !image.is_converted && !map.is_embedded() && map.path.ends_with(".png") &&
         map.path[0] != '.' && map.path[0] != '-' && std::ranges::all_of(map.path, is_plain);
}

/// A hyphen joins the header's name to a C identifier, which has none. So the images of two headers
/// in one folder never clash.
std::string image_file_name(const Material& material, const CImage& image, const fs::path& header,
                            std::set<std::string>& words) {
  const TextureMap& map = *shown_map(material);
  if (keeps_its_name(image, map)) return map.path;
  std::string stem =
      c_word(map.is_embedded() ? material.name : with_slashes(map.path).stem().string(), false);
  if (stem.empty()) stem = "image";
  std::string word = stem;
  for (std::size_t number = words.size(); !words.insert(word).second; ++number) {
    word = fmt::format("{}_{}", stem, number);
  }
  std::string_view extension = image_extension_of(image.contents.bytes);
  for (const std::string_view other : {".bmp", ".gif", ".tga", ".tif", ".tiff"}) {
    if (extension == ".img" && has_extension(map.path, other)) extension = other;
  }
  return fmt::format("{}-{}{}", header.stem().string(), word, extension);
}

/// What the console would need to show the image so. Empty if it can.
std::vector<std::string> unmet_limits(const CImage& image, const Sampler& sampler,
                                      const TextureLimits& limits) {
  using enum TextureLimits::PowersOfTwo;
  const std::array sides{image.width, image.height};
  const auto breaks_powers = [&](std::size_t axis) {
    return !std::has_single_bit(sides[axis]) && limits.needs_powers_of_two != never &&
           (limits.needs_powers_of_two == always || sampler.wrap[axis] != Wrap::clamp);
  };
  std::vector<std::string> unmet;
  if (breaks_powers(0) || breaks_powers(1)) {
    unmet.push_back(fmt::format("{} only sides that are powers of two",
                                limits.needs_powers_of_two == always ? "takes" : "repeats"));
  }
  if (std::ranges::min(sides) < limits.least_side) {
    unmet.push_back(fmt::format("takes no side under {}", limits.least_side));
  }
  if (limits.most_side != 0 && std::ranges::max(sides) > limits.most_side) {
    unmet.push_back(fmt::format("takes no side over {}", limits.most_side));
  }
  if (image.tmem_bytes > tmem_size) {
    unmet.push_back(fmt::format("has {} bytes of TMEM, not {}", tmem_size, image.tmem_bytes));
  }
  if (!limits.can_mirror && std::ranges::count(sampler.wrap, Wrap::mirror) != 0) {
    unmet.emplace_back("cannot mirror a texture");
  }
  return unmet;
}

/// Undoes `c_string`, for the text that follows the first quote.
std::string from_c_string(std::string_view rest) {
  std::string text;
  while (!rest.empty() && rest[0] != '"') {
    const std::string_view part = rest.substr(0, rest[0] == '\\' ? 4 : 1);
    auto byte = static_cast<unsigned char>(part[0]);
    std::from_chars(part.data() + 1, part.data() + part.size(), byte, 8);
    text += static_cast<char>(byte);
    rest.remove_prefix(part.size());
  }
  return text;
}

}  // namespace

const TextureMap* shown_map(const Material& material) {
  const TextureMap* const base = material.find(TextureRole::base_color);
  return base != nullptr ? base : material.find(TextureRole::opacity);
}

Material held_by_header(const Material& material) {
  Material held = bare_material(material);
  held.base_color = material.base_color;
  held.alpha_mode = material.alpha_mode;
  held.alpha_cutoff = material.alpha_cutoff;
  held.is_double_sided = material.is_double_sided;
  held.is_unlit = material.is_unlit;
  for (const TextureMap* map : {material.find(TextureRole::base_color), alpha_map(material)}) {
    if (map != nullptr) held.textures.emplace_back(*map).options.clear();
  }
  return held;
}

CTextures load_textures(std::span<const Material> materials, const WriteOptions& options) {
  CTextureLoader loader(options);
  for (const Material& material : materials) loader.add(material);
  return std::move(loader.textures);
}

int halvings_to_load(const CImage& image, const TextureLimits& limits) {
  const std::uint32_t side = std::max(image.width, image.height);
  int halvings = 0;
  while ((image.tmem_bytes >> (2 * halvings)) > tmem_size ||
         (limits.most_side != 0 && (side >> halvings) > limits.most_side)) {
    ++halvings;
  }
  return halvings;
}

Result<void> add_textures(CTextures& textures, std::span<const Material> materials,
                          const fs::path& header, OutputSet& output) {
  std::set<std::string> words;
  for (CImage& image : textures.images) {
    const std::string name = image_file_name(materials[image.material], image, header, words);
    TRILACE_TRY(image.path, output.add_shared(header, header.parent_path() / name, image.contents));
  }
  constexpr std::size_t most_flaws = 3;
  std::size_t named = 0;
  for (const std::string& flaw : textures.flaws) {
    if (named++ < most_flaws) output.warn(fmt::format("{}: {}", header.string(), flaw));
  }
  if (named > most_flaws) {
    output.warn(
        fmt::format("{}: {} more images have such flaws", header.string(), named - most_flaws));
  }
  std::set<std::string> warnings;
  for (std::size_t i = 0; i < materials.size(); ++i) {
    const CImage* const image = textures.image_of(i);
    if (image == nullptr || image->width == 0) continue;
    const std::vector<std::string> unmet = unmet_limits(*image, shown_map(materials[i])->sampler,
                                                        output.options().header.sdk.textures);
    if (unmet.empty()) continue;
    warnings.insert(fmt::format("{}: it has {} by {} texels, and the target {}",
                                image->path.string(), image->width, image->height,
                                fmt::join(unmet, ", and ")));
  }
  for (const std::string& warning : warnings) output.warn(warning);
  return {};
}

std::vector<std::string> image_names_in_header(std::string_view text) {
  std::vector<std::string> names;
  if (!text.starts_with(c_header_mark)) return names;
  // They are the strings ahead of the next comment.
  text = text.substr(0, text.find("\n/*"));
  for (std::size_t at = text.find(" \""); at != text.npos; at = text.find(" \"", at)) {
    names.push_back(from_c_string(text.substr(at + 2)));
    at = text.find('\n', at);
  }
  return names;
}

}  // namespace trilace::io
