#include "pack/codec/labels.h"

#include "core/sorting.h"
#include "pack/codec/number_model.h"
#include "trilace/indices.h"

namespace trilace::lace {
namespace {

/// Move-to-front coding: each entry is its rank among the seven latest, or 7 and then its number.
template <class Stream>
bool code_entries(Stream& stream, std::span<std::uint32_t> entries, std::size_t palette_size) {
  std::array<std::uint32_t, 8> latest{0, 1, 2, 3, 4, 5, 6};
  std::array<Cdf<8>, 8> cdf;
  cdf.fill(Cdf<8>::peaked_at(0));
  unsigned changes = 0;
  for (std::uint32_t& entry : entries) {
    latest[7] = entry;
    const auto given = static_cast<unsigned>(std::ranges::find(latest, entry) - latest.begin());
    const unsigned index = stream.symbol(cdf[changes % 8], 5, given);
    if (index == 7)
      latest[7] = static_cast<std::uint32_t>(stream.bits(width_of(palette_size - 1), entry));
    std::rotate(latest.data(), &latest[index], &latest[index] + 1);
    entry = latest[0];
    if (entry >= palette_size) return false;
    changes = (2 * changes) + (index != 0 ? 1 : 0);
  }
  return true;
}

/// Codes the sorted set of source ids by its gaps, then each triangle's index in the set and its
/// first corner.
template <class Stream>
bool code_sources(Stream& stream, std::span<std::uint32_t> sources, const Context& context) {
  Scratch<std::uint32_t> set(sources.size(), context);
  std::ranges::transform(sources, set.begin(), [](std::uint32_t source) { return source / 4; });
  sort_items(set);
  NumberModel gaps;
  std::uint32_t next = 0;
  std::uint32_t gap = 0;
  for (std::uint32_t& number : set) {
    gap = gaps.code(stream, std::min(gap, 1U), number - next);
    if (gap >= max_triangles - next) return false;
    number = next + gap;
    next = number + 1;
  }

  NumberModel steps;
  std::array<Cdf<8>, 12> corner_cdfs;
  corner_cdfs.fill(Cdf<8>::of_levels({40, 40, 40}));
  std::uint32_t index = 0;
  std::uint32_t step = 0;
  unsigned corner = 0;
  for (std::uint32_t& source : sources) {
    const auto given = Stream::writes ? std::ranges::lower_bound(set, source / 4) - set.begin() : 0;
    step = steps.code(stream, width_of(step),
                      zigzag_encode_wrapped(static_cast<std::uint32_t>(given) - index));
    index += zigzag_decode_wrapped(step);
    corner = stream.symbol(corner_cdfs[(4 * corner) + std::min(step, 3U)], 4, source % 4);
    if (index >= set.size() || corner > 2) return false;
    source = (4 * set[index]) + corner;
  }
  return true;
}

template <class Stream>
bool code_labels(Stream& stream, CellLabels& labels, std::size_t palette_size,
                 const Context& context) {
  return code_entries(stream, labels.entries, palette_size) &&
         code_sources(stream, labels.sources, context);
}

}  // namespace

Bytes encode_labels(CellLabels labels, std::size_t palette_size, const Context& context) {
  StreamWriter stream;
  code_labels(stream, labels, palette_size, context);
  return stream.finish();
}

std::optional<CellLabels> decode_labels(ByteSpan bytes, std::uint32_t triangles,
                                        std::size_t palette_size, bool has_sources,
                                        const Context& context) {
  StreamReader stream(bytes);
  CellLabels labels{Scratch<std::uint32_t>(palette_size > 1 ? triangles : 0, 0, context),
                    Scratch<std::uint32_t>(has_sources ? triangles : 0, 0, context)};
  if (!code_labels(stream, labels, palette_size, context)) return std::nullopt;
  return labels;
}

}  // namespace trilace::lace
