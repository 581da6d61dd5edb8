// A polygon names only a place in video memory, and unrelated images reuse the same places. This
// picks the images that a texture was most likely made of.

#pragma once

#include <span>

#include "ps1/look/sampling.h"

namespace trilace::ps1::look {

/// An image from outside a model.
struct Candidate {
  /// How the user pointed at it.
  enum class Given : std::uint8_t { no, in_folder, by_name };

  const Tim* tim = nullptr;
  Given given = Given::no;
  /// How much its name is like the model's; 0 for not at all.
  std::size_t likeness = 0;
  /// Where all else is equal, the lowest wins.
  std::size_t rank = 0;
};

/// What the model's own images leave open.
struct Need {
  TexturePlace place;
  TexelSet texels = {};
  /// They hold some of the texels.
  bool is_begun = false;
  /// They hold the palette, or there is none to hold.
  bool has_palette = false;
};

struct Choice {
  /// Earlier ones hide later ones.
  std::vector<const Block*> pixels;
  /// Null where the model's own serves, or none is found.
  const Block* palette = nullptr;
  /// How many of the texels are still not covered.
  std::size_t uncovered = 0;
};

/// One for each need. They point into the candidates' images.
std::vector<Choice> choose_images(std::span<const Need> needs,
                                  std::span<const Candidate> candidates);

}  // namespace trilace::ps1::look
