// Reading and probing share one parser. A probe only validates, and so has no builder.

#pragma once

#include <unordered_map>

#include "ps1/format_table.h"
#include "ps1/read/builder.h"
#include "ps1/read/input.h"
#include "ps1/read/layout.h"

namespace trilace::ps1::decoding {

struct Walk {
  Input& in;
  Builder* builder = nullptr;
  std::uint64_t triangles = 0;
  /// Whether there is a primitive or an image.
  bool shows_something = false;

  void pass_over(std::string_view what) const {
    if (builder != nullptr) builder->pass_over(what);
  }
  /// Steps over a record that no sound file has. A strict probe stops.
  bool pass_over_unknown(std::string_view what) const {
    pass_over(what);
    return in.prefer(false, 0, "it has records of unknown kinds");
  }
};

/// HMD skinning transforms vertices and normals into shared slots. This maps a slot's address to
/// its source.
using Slots = std::unordered_map<Offset, Point>;

/// What the indices in a packet refer to.
struct VectorList {
  Offset at = 0;
  /// Only a TMD stores it.
  std::uint32_t count = no_id;
  /// Set if the list is one of slots.
  const Slots* slots = nullptr;
};

struct Sources {
  VectorList vertices;
  VectorList normals;
};

/// Overwrites those parts of `packet` that the layout has.
bool decode_packet(Walk& walk, const Layout& layout, Offset at, const Sources& sources,
                   Packet& packet);

/// A triangle or a quad. `is_reversed` is for the odd triangles of a strip, and for Blitz
/// Games' formats.
void draw_polygon(Walk& walk, const Packet& packet, unsigned corners, bool is_reversed = false);

/// Draws `count` polygons of one layout, stored one after another.
bool draw_polygons(Walk& walk, const Layout& layout, Offset at, std::uint32_t count,
                   const Sources& sources, std::uint32_t node);

/// Checks the image at `at`, and moves `at` past it. Fills `tim` if there is one.
bool walk_tim(Input& in, Offset& at, Tim* tim);

/// Checks an SPT, and adds its images to `images` if there are any to add to.
bool walk_spt(Input& in, std::vector<Tim>* images);

}  // namespace trilace::ps1::decoding
