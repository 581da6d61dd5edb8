#include "ps1/display/choice.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace trilace::ps1::display {
namespace {

using Given = Candidate::Given;

/// Whether to treat it as a raw VRAM dump, whatever bit depth the file claims.
bool is_taken_as_it_is(const Candidate& candidate) {
  const bool is_memory_dump = candidate.tim->pixels.width == vram_width;
  return is_memory_dump || candidate.given == Given::by_name;
}

bool is_all_of_vram(const Candidate& candidate) {
  const Block& pixels = candidate.tim->pixels;
  return candidate.given != Given::no && pixels.width == vram_width && pixels.height == vram_height;
}

/// Whether a copy of VRAM was made while the game had not loaded this texture.
bool lacks_texture(const Block& vram, const Need& need) {
  const TextureAddress& place = need.place;
  const auto is_blank = [&](unsigned x, unsigned y) { return halfword_at(vram, x, y) == 0; };
  if (place.needs_clut()) {
    for (unsigned i = 0; i < 1U << place.bits; ++i) {
      if (!is_blank(place.clut_x + i, place.clut_y)) return false;
    }
    return !need.has_clut;
  }
  for (unsigned v = 0; v < texture_page_size; ++v) {
    for (unsigned u = 0; u < texture_page_size; ++u) {
      if (need.texels.has(u, v) && !is_blank(place.halfword_x(u), place.halfword_y(v)))
        return false;
    }
  }
  return true;
}

/// The image's block that holds the place's CLUT, or null.
const Block* clut_in(const Candidate& candidate, const TextureAddress& place) {
  const auto holds = [&](const Block& block) {
    return has_column(block, place.clut_x) && has_row(block, place.clut_y);
  };
  const Tim& tim = *candidate.tim;
  if (!place.needs_clut()) return nullptr;
  if (tim.cluts && holds(*tim.cluts)) return &*tim.cluts;
  return is_taken_as_it_is(candidate) && holds(tim.pixels) ? &tim.pixels : nullptr;
}

bool may_serve(const Candidate& candidate, const Need& need) {
  if (candidate.tim->name_hash) return false;
  return !is_all_of_vram(candidate) || !lacks_texture(candidate.tim->pixels, need);
}

class Chooser {
 public:
  explicit Chooser(std::span<const Candidate> candidates) : candidates_(candidates) {}

  Choice choose(const Need& need) {
    const std::size_t wanted = need.texels.count();
    const Candidate* const lender = need.has_clut ? nullptr : best_clut(need);
    Choice choice{{}, lender != nullptr ? clut_in(*lender, need.place) : nullptr, wanted};
    if (wanted == 0) return choice;

    const std::vector<Offer> offers = sorted_offers(need, wanted, lender);
    if (offers.empty()) return choice;
    TexelSet left = need.texels;
    for (const Offer& offer : offers) {
      const Block& pixels = offer.candidate->tim->pixels;
      if (!fits_with(offer, offers[0], choice) || left.count_in(pixels, need.place) == 0) continue;
      choice.pixels.push_back(&pixels);
      left.remove_those_in(pixels, need.place);
    }
    choice.uncovered = left.count();

    const Candidate& first = *offers[0].candidate;
    const bool is_vouched_for = need.is_begun || first.given != Given::no || first.name_score > 0;
    if (!is_vouched_for && choice.uncovered > wanted / 2) return {{}, nullptr, wanted};
    if (offers[0].is_complete) proven_.insert(first.tim);
    const Block* const own_clut = clut_in(first, need.place);
    if (own_clut != nullptr && !(need.is_begun && need.has_clut)) choice.clut = own_clut;
    return choice;
  }

 private:
  struct Offer {
    const Candidate* candidate = nullptr;
    /// It needs no other image's CLUT.
    bool is_complete = false;
    std::size_t texels = 0;
  };

  const Candidate* best_clut(const Need& need) const {
    const TextureAddress& place = need.place;
    const auto merit = [&](const Candidate& candidate) {
      return std::tuple(candidate.given != Given::no, candidate.name_score,
                        candidate.tim->pixels.halfwords.empty(), proven_.contains(candidate.tim),
                        ~candidate.rank);
    };
    const Candidate* best = nullptr;
    for (const Candidate& candidate : candidates_) {
      const Block* const block = clut_in(candidate, place);
      if (block == nullptr || !may_serve(candidate, need)) continue;
      const bool is_long_enough = has_column(*block, place.clut_x + (1U << place.bits) - 1);
      if (!is_long_enough && candidate.given != Given::by_name) continue;
      if (best == nullptr || merit(candidate) > merit(*best)) best = &candidate;
    }
    return best;
  }

  /// The best first.
  std::vector<Offer> sorted_offers(const Need& need, std::size_t wanted,
                                   const Candidate* lender) const {
    std::vector<Offer> offers;
    for (const Candidate& candidate : candidates_) {
      if (candidate.tim->bits != need.place.bits && !is_taken_as_it_is(candidate)) continue;
      if (!may_serve(candidate, need)) continue;
      const bool is_complete =
          !need.place.needs_clut() || clut_in(candidate, need.place) != nullptr;
      if (!is_complete && !need.has_clut && lender == nullptr) continue;
      const std::size_t texels = need.texels.count_in(candidate.tim->pixels, need.place);
      if (texels > 0) offers.push_back({&candidate, is_complete, texels});
    }
    const bool is_clut_given = need.has_clut || (lender != nullptr && lender->given != Given::no);
    const auto merit = [&](const Offer& offer) {
      const Candidate& candidate = *offer.candidate;
      const Tim& tim = *candidate.tim;
      const bool is_asked_for =
          candidate.given != Given::no && (offer.is_complete || is_clut_given);
      // Polygons often reach a texel or two past their image.
      const bool covers_all = offer.texels >= wanted - (wanted / 8);
      const bool is_proven = !offer.is_complete && proven_.contains(&tim);
      return std::tuple(tim.bits == need.place.bits || is_all_of_vram(candidate), is_asked_for,
                        offer.is_complete, is_proven, candidate.name_score, covers_all,
                        ~candidate.rank, is_all_of_vram(candidate), covers_all ? 0 : offer.texels,
                        ~tim.pixels.halfwords.size(), candidates_.data() - offer.candidate);
    };
    std::ranges::sort(offers, std::greater(), merit);
    return offers;
  }

  /// Images that were never in memory together are not combined, unless the user gave them.
  static bool fits_with(const Offer& offer, const Offer& first, const Choice& choice) {
    if (offer.candidate->given == Given::by_name) return true;
    const Tim& tim = *offer.candidate->tim;
    if (first.is_complete && !offer.is_complete && tim.cluts) return false;
    return std::ranges::none_of(choice.pixels,
                                [&](const Block* taken) { return overlap(*taken, tim.pixels); });
  }

  std::span<const Candidate> candidates_;
  /// Images that have supplied a whole texture alone, and so surely belong to the model.
  std::set<const Tim*> proven_;
};

}  // namespace

std::vector<Choice> choose_images(std::span<const Need> needs,
                                  std::span<const Candidate> candidates) {
  Chooser chooser(candidates);
  std::vector<Choice> choices(needs.size());
  // The second round knows which images belong to the model, whatever the order of the needs.
  for (int round = 0; round < 2; ++round) {
    for (std::size_t i = 0; i < needs.size(); ++i) choices[i] = chooser.choose(needs[i]);
  }
  return choices;
}

}  // namespace trilace::ps1::display
