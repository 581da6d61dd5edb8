#include "ps1/display/textures.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "trilace/ps1_looks.h"

namespace trilace::ps1::display {
namespace {

constexpr std::uint16_t white_halfword = 0x7FFF;

std::string pair_text(unsigned x, unsigned y) {
  return "(" + std::to_string(x) + ", " + std::to_string(y) + ")";
}

std::string describe(const TextureAddress& place) {
  std::string text = "page " + std::to_string(place.page) + " " +
                     pair_text(place.left(), place.top()) + ", " + std::to_string(place.bits) +
                     "-bit";
  if (place.needs_clut()) text += ", palette at " + pair_text(place.clut_x, place.clut_y);
  if (place.has_window()) text += ", window at " + pair_text(place.across.fixed, place.down.fixed);
  return text;
}

/// With no STP bits to go by, every texel of a semi-transparent surface blends.
std::optional<TextureImage> whole_image(const Tim* tim, const Surface& surface) {
  if (tim == nullptr) return std::nullopt;
  TextureImage image{picture_of(*tim)};
  if (image.picture.pixels.empty()) return std::nullopt;
  for (Pixel& pixel : image.picture.pixels) {
    if (pixel[3] == 0) {
      image.alpha_mode = std::max(image.alpha_mode, AlphaMode::mask);
    } else if (surface.is_semi_transparent) {
      pixel[3] = static_cast<std::uint8_t>(256 * opacity_of(surface));
      image.alpha_mode = AlphaMode::blend;
    }
  }
  return image;
}

}  // namespace

float opacity_of(const Surface& surface) {
  return blend_of(surface) == Blend::add_quarter ? 0.25F : 0.5F;
}

Result<Textures> Textures::find(Model& model, std::span<const Candidate> candidates,
                                std::string_view name) {
  const Error too_many{ErrorKind::too_large, std::string(name) + ": there are over " +
                                                 std::to_string(most) + " textures, the limit"};
  if (model.named_textures.size() > most) return too_many;
  Textures found;
  std::vector<TexelSet*> sampled(model.surfaces.size());
  for (std::size_t i = 0; i < sampled.size(); ++i) {
    if (!is_in_vram(model.surfaces[i])) continue;
    const TextureAddress place(model.surfaces[i]);
    TexelSet& texels = found.textures_[place].sampled;
    if (found.textures_.size() > most) return too_many;
    if (place.has_window()) {
      texels.add_rectangle({}, place.across.period(), place.down.period());
    } else {
      sampled[i] = &texels;
    }
  }
  if (!found.textures_.empty()) found.find_placed(model, sampled, candidates);
  if (!model.named_textures.empty()) found.find_named(model, candidates);
  found.list_used(candidates);
  return found;
}

void Textures::find_named(Model& model, std::span<const Candidate> candidates) {
  std::vector<const Candidate*> sorted;
  for (const Candidate& candidate : candidates) {
    if (candidate.tim->name_hash) sorted.push_back(&candidate);
  }
  std::ranges::sort(sorted, {}, [](const Candidate* each) {
    return std::tuple(each->given == Candidate::Given::no, ~each->name_score, each->rank, each);
  });
  std::map<std::uint32_t, Named> by_hash;
  const auto offer = [&](const Tim& image, bool may_rival) {
    Named& known = by_hash.try_emplace(*image.name_hash, Named{"", &image}).first->second;
    known.has_rival = known.has_rival || (may_rival && *known.image != image);
  };
  for (const Tim& image : model.images) {
    if (image.name_hash) offer(image, false);
  }
  for (const Candidate* const each : sorted) offer(*each->tim, each->is_guess);

  for (NamedTexture& texture : model.named_textures) {
    Named& named = named_.emplace_back(by_hash[texture.hash]);
    named.name = texture.name;
    if (named.image == nullptr || !texture.is_in_texels) continue;
    const Block& pixels = named.image->pixels;
    texture.uv_size = {
        static_cast<std::uint16_t>(std::max(16U * pixels.width / named.image->bits, 1U)),
        std::max<std::uint16_t>(pixels.height, 1)};
  }
}

void Textures::list_used(std::span<const Candidate> candidates) {
  for (const Candidate& candidate : candidates) {
    if (!uses(*candidate.tim)) continue;
    const auto named = std::ranges::find(named_, candidate.tim, &Named::image);
    const bool is_guess = candidate.is_guess && (named == named_.end() || named->has_rival);
    if (used_.empty() || used_.back().name != candidate.name) {
      used_.push_back({std::string(candidate.name)});
    }
    used_.back().is_guess = used_.back().is_guess || is_guess;
  }
}

void Textures::find_placed(const Model& model, std::span<TexelSet* const> sampled,
                           std::span<const Candidate> candidates) {
  for (const auto& [corners, surface, node] : model.triangles) {
    if (sampled[surface] == nullptr) continue;
    sampled[surface]->add_triangle({corners[0].uv, corners[1].uv, corners[2].uv});
  }
  for (const Sprite& sprite : model.sprites) {
    if (sampled[sprite.surface] == nullptr) continue;
    sampled[sprite.surface]->add_rectangle(sprite.corners[0].uv, sprite.width, sprite.height);
  }

  for (const Tim& image : model.images) {
    if (image.name_hash) continue;
    load(image.pixels);
    if (image.cluts) load(*image.cluts);
  }
  std::vector<Need> needs;
  needs.reserve(textures_.size());
  for (const auto& [place, texture] : textures_) needs.push_back(need_of(place, texture.sampled));
  std::vector<Choice> choices = choose_images(needs, candidates);
  for (std::size_t i = 0; i < needs.size(); ++i) {
    Texture& texture = textures_[needs[i].place];
    texture.is_found = (needs[i].is_begun || !choices[i].pixels.empty()) &&
                       (needs[i].has_clut || choices[i].clut != nullptr);
    texture.choice = std::move(choices[i]);
  }
}

void Textures::load(const Block& block) {
  vram_.resize(std::size_t{vram_width} * vram_height);
  auto halfword = block.halfwords.begin();
  for (std::size_t y = block.y; y < std::size_t{block.y} + block.height; ++y) {
    for (std::size_t x = block.x; x < std::size_t{block.x} + block.width; ++x) {
      vram_[(y % vram_height * vram_width) + (x % vram_width)] = *halfword++;
    }
  }
}

std::optional<std::uint16_t> Textures::own_halfword(unsigned x, unsigned y) const {
  if (vram_.empty()) return std::nullopt;
  return vram_[(std::size_t{y} * vram_width) + (x % vram_width)];
}

Need Textures::need_of(const TextureAddress& place, const TexelSet& sampled) const {
  Need need{place, sampled};
  need.has_clut = !place.needs_clut() || own_halfword(place.clut_x, place.clut_y);
  for (unsigned v = 0; v < texture_page_size && !vram_.empty(); ++v) {
    if (!sampled.has_any_in_row(v)) continue;
    for (unsigned u = 0; u < texture_page_size; ++u) {
      if (!sampled.has(u, v) || !own_halfword(place.halfword_x(u), place.halfword_y(v))) continue;
      need.texels.remove(u, v);
      need.is_begun = true;
    }
  }
  return need;
}

std::optional<std::uint16_t> Textures::color_at(const TextureAddress& place, const Choice& choice,
                                                unsigned u, unsigned v) const {
  const unsigned x = place.halfword_x(u);
  const unsigned y = place.halfword_y(v);
  std::optional<std::uint16_t> halfword = own_halfword(x, y);
  for (auto block = choice.pixels.begin(); !halfword && block != choice.pixels.end(); ++block) {
    halfword = halfword_at(**block, x, y);
  }
  if (!halfword || !place.needs_clut()) return halfword;
  const unsigned entry = place.clut_x + value_in(*halfword, u, place.bits);
  return (choice.clut != nullptr ? halfword_at(*choice.clut, entry, place.clut_y)
                                 : own_halfword(entry, place.clut_y))
      .value_or(0);
}

// UVs are at texel centers, so a modern GPU samples half a texel beyond what the console reads.
// Where no image covers that texel, its neighbor is used, or else white.
std::optional<std::uint16_t> Textures::stand_in(const TextureAddress& place, const Texture& texture,
                                                unsigned u, unsigned v) const {
  bool is_drawn = false;
  for (unsigned step = 0; step < 4; ++step) {
    const unsigned left = u - (step % 2);
    const unsigned above = v - (step / 2);
    if (left > u || above > v || !texture.sampled.has(left, above)) continue;
    if (const auto color = color_at(place, texture.choice, left, above)) return color;
    is_drawn = true;
  }
  return is_drawn ? std::optional(white_halfword) : std::nullopt;
}

std::optional<TextureImage> Textures::image_of(const Surface& surface) const {
  if (!surface.is_textured) return std::nullopt;
  if (!is_in_vram(surface)) return whole_image(named_[surface.named_texture].image, surface);
  const TextureAddress place(surface);
  const Texture& texture = textures_.at(place);
  if (!texture.is_found) return std::nullopt;

  TextureImage image{{place.across.period(), place.down.period()}};
  Picture& picture = image.picture;
  picture.pixels.resize(std::size_t{picture.width} * picture.height);
  for (unsigned v = 0; v < picture.height; ++v) {
    const auto has_this_row = [&](const Block* block) {
      return has_row(*block, place.halfword_y(v));
    };
    const bool is_drawn =
        texture.sampled.has_any_in_row(v) || (v > 0 && texture.sampled.has_any_in_row(v - 1));
    if (!is_drawn && vram_.empty() && std::ranges::none_of(texture.choice.pixels, has_this_row))
      continue;
    for (unsigned u = 0; u < picture.width; ++u) {
      std::optional<std::uint16_t> color = color_at(place, texture.choice, u, v);
      if (!color && is_drawn) color = stand_in(place, texture, u, v);
      if (!color) continue;
      Pixel& pixel = picture.pixels[(std::size_t{v} * picture.width) + u] = pixel_of(*color);
      if (color == 0) image.alpha_mode = std::max(image.alpha_mode, AlphaMode::mask);
      if (!surface.is_semi_transparent || (*color & stp_bit) == 0) continue;
      pixel[3] = static_cast<std::uint8_t>(256 * opacity_of(surface));
      image.alpha_mode = AlphaMode::blend;
    }
  }
  return image;
}

bool Textures::uses(const Tim& image) const {
  if (image.name_hash) return std::ranges::count(named_, &image, &Named::image) != 0;
  return std::ranges::any_of(textures_, [&](const auto& entry) {
    const Choice& choice = entry.second.choice;
    return std::ranges::count(choice.pixels, &image.pixels) != 0 || choice.clut == &image.pixels ||
           (image.cluts && choice.clut == &*image.cluts);
  });
}

std::vector<std::string> Textures::missing() const {
  std::vector<std::string> names;
  for (const auto& [place, texture] : textures_) {
    // The texels along two edges may be missing, since polygons often reach just past their image.
    const double fringe = 2 * std::sqrt(static_cast<double>(texture.sampled.count()));
    if (!texture.is_found) {
      names.push_back(describe(place));
    } else if (static_cast<double>(texture.choice.uncovered) > fringe) {
      names.push_back("part of " + describe(place));
    }
  }
  for (const Named& named : named_) {
    if (named.image == nullptr) names.push_back(named.name);
  }
  return names;
}

}  // namespace trilace::ps1::display
