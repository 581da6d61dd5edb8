#pragma once

#include <map>
#include <string>

#include "ps1/display/choice.h"
#include "trilace/result.h"

namespace trilace::ps1::display {

/// How a semi-transparent surface is put over what is behind it.
enum class Blend : std::uint8_t { half, add, subtract, add_quarter };

inline Blend blend_of(const Surface& surface) { return static_cast<Blend>(surface.tsb >> 5 & 3); }

/// The plain opacity that comes nearest to a surface's blend.
float opacity_of(const Surface& surface);

struct TextureImage {
  Picture picture;
  AlphaMode alpha_mode = AlphaMode::opaque;
};

/// A model's textures, from its own images and else from the candidates. Those images must outlive
/// it.
class Textures {
 public:
  static constexpr std::size_t most = 4096;

  /// Gives the model's named textures the sizes of their images. Fails if there are over `most`.
  /// `name` is for that error.
  static Result<Textures> find(Model& model, std::span<const Candidate> candidates,
                               std::string_view name);

  /// For one of the model's surfaces. Nothing if it has no texture, or that is missing. On a
  /// semi-transparent surface, the texels that blend have its opacity.
  std::optional<TextureImage> image_of(const Surface& surface) const;

  /// Whether any pixels or CLUT come from this candidate.
  bool uses(const Tim& image) const;

  /// The candidates that it uses, each name once.
  const std::vector<ImageUse>& images_used() const { return used_; }

  /// Such as "page 10 (640, 0), 4-bit, CLUT at (0, 480)".
  std::vector<std::string> missing() const;

 private:
  struct Texture {
    TexelSet sampled;
    Choice choice = {};
    bool is_found = false;
  };

  struct Named {
    std::string name;
    /// Null if it is missing.
    const Tim* image = nullptr;
    /// Another image has its name, and other pixels.
    bool has_rival = false;
  };

  void find_named(Model& model, std::span<const Candidate> candidates);
  void find_placed(const Model& model, std::span<TexelSet* const> sampled,
                   std::span<const Candidate> candidates);
  void list_used(std::span<const Candidate> candidates);
  void load(const Block& block);
  std::optional<std::uint16_t> own_halfword(unsigned x, unsigned y) const;
  Need need_of(const TextureAddress& place, const TexelSet& sampled) const;
  std::optional<std::uint16_t> stand_in(const TextureAddress& place, const Texture& texture,
                                        unsigned u, unsigned v) const;
  std::optional<std::uint16_t> color_at(const TextureAddress& place, const Choice& choice,
                                        unsigned u, unsigned v) const;

  /// What the model's own images fill. Empty if it has none.
  std::vector<std::optional<std::uint16_t>> vram_;
  std::map<TextureAddress, Texture> textures_;
  std::vector<Named> named_;
  std::vector<ImageUse> used_;
};

}  // namespace trilace::ps1::display
