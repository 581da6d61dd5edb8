// A full probe at every offset would be quadratic. So each signature first gets a probe with a tiny
// budget, which decides nearly all. An undecided one then gets a budget in proportion to the
// distance to the next undecided one, plus a share of a reserve. The total is linear, and junk
// cannot starve a file that follows it.

#include "scan/candidates.h"

#include <algorithm>

#include "trilace/scan.h"

namespace trilace::scan {
namespace {

constexpr std::uint64_t quick_probe_effort = 64;
constexpr std::uint64_t effort_per_byte = 2;
constexpr std::uint64_t least_reserve = 1 << 19;

void probe_candidate(Candidate& candidate, std::span<const std::byte> window, std::uint64_t effort,
                     bool is_lenient) {
  const ps1::Format format = candidate.signature.format;
  const auto rest = window.subspan(candidate.signature.offset);
  const auto bytes = rest.first(std::min(rest.size(), largest_find));
  if (is_lenient) {
    candidate.result = ps1::examine(bytes, format, effort);
  } else {
    candidate.result.extent = ps1::probe(bytes, format, effort);
  }
  candidate.is_undecided = !candidate.result.extent && effort == 0;
}

/// zlib's header is only two bytes, but chance deflate data soon goes wrong.
bool may_hold_find(Unpacker& unpacker, Codec codec, std::span<const std::byte> packed) {
  constexpr std::size_t smallest_find = 40;
  constexpr std::size_t longest_opening = 2048;
  if (codec == Codec::zstd) return true;
  const auto opening = packed.first(std::min(packed.size(), longest_opening));
  return unpacker.unpack(codec, opening, smallest_find) == Unpacking::needs_room;
}

std::vector<Candidate> quick_probe(std::span<const std::byte> window, std::size_t first,
                                   std::size_t last, bool is_lenient) {
  std::vector<Candidate> candidates;
  Unpacker unpacker;
  for (const Signature& signature : find_signatures(window, first, last)) {
    Candidate candidate{signature};
    if (!signature.codec) probe_candidate(candidate, window, quick_probe_effort, is_lenient);
    if (signature.codec
            ? may_hold_find(unpacker, *signature.codec, window.subspan(signature.offset))
            : candidate.result.extent || candidate.result.flaw || candidate.is_undecided) {
      candidates.push_back(std::move(candidate));
    }
  }
  return candidates;
}

}  // namespace

std::vector<std::vector<Candidate>> find_candidates(std::span<const std::byte> window,
                                                    std::size_t size,
                                                    const SearchSettings& settings) {
  std::vector<std::vector<Candidate>> pieces(pieces_in(size));
  settings.context.for_each(pieces.size(), [&](std::size_t piece) {
    const std::size_t first = piece * piece_size;
    pieces[piece] =
        quick_probe(window, first, std::min(size, first + piece_size), settings.is_lenient);
  });

  std::vector<Candidate*> open;
  for (std::vector<Candidate>& piece : pieces) {
    for (Candidate& candidate : piece) {
      if (candidate.is_undecided) open.push_back(&candidate);
    }
  }
  const std::uint64_t reserve = least_reserve + (effort_per_byte * window.size());
  settings.context.for_each(open.size(), [&](std::size_t i) {
    const std::size_t next = i + 1 < open.size() ? open[i + 1]->signature.offset : window.size();
    const std::size_t distance = next - open[i]->signature.offset;
    probe_candidate(*open[i], window,
                    quick_probe_effort + (effort_per_byte * distance) + (reserve / open.size()),
                    settings.is_lenient);
  });
  return pieces;
}

}  // namespace trilace::scan
