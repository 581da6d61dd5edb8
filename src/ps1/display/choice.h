// A polygon names its texture only by a VRAM address, and unrelated TIMs reuse the same addresses.
// This picks the TIMs that a texture most likely came from.

#pragma once

#include <span>
#include <string_view>

#include "ps1/display/sampling.h"

namespace trilace::ps1::display {

/// An image from outside a model.
struct Candidate {
  /// Whether the user gave it, and how.
  enum class Given : std::uint8_t { no, in_folder, by_name };

  const Tim* tim = nullptr;
  Given given = Given::no;
  /// How much its name is like the model's; 0 for not at all.
  std::size_t name_score = 0;
  /// Where all else is equal, the lowest wins.
  std::size_t rank = 0;
  /// For reports: where it is, and whether only its place in VRAM speaks for it.
  std::string_view name = {};
  bool is_guess = false;
};

/// What a texture still lacks after the model's embedded images are loaded.
struct Need {
  TextureAddress place;
  TexelSet texels = {};
  /// The embedded images hold some of its texels.
  bool is_begun = false;
  /// The embedded images hold its CLUT, or it needs none.
  bool has_clut = false;
};

struct Choice {
  /// Earlier ones hide later ones.
  std::vector<const Block*> pixels;
  /// Null where the model's own serves, or none is found.
  const Block* clut = nullptr;
  /// How many of the texels are still not covered.
  std::size_t uncovered = 0;
};

/// One for each need. They point into the candidates' images.
std::vector<Choice> choose_images(std::span<const Need> needs,
                                  std::span<const Candidate> candidates);

}  // namespace trilace::ps1::display
