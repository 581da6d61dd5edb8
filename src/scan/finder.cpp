// File carving, as in Richard and Roussev, "Scalpel: A Frugal, High Performance File Carver", DFRWS
// 2005, but each candidate is validated by parsing it. A sliding window overlaps the next by the
// largest find, so a signature is probed once, on the same bytes, wherever the window's steps fall.

#include "scan/finder.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/try.h"
#include "formats/common/linked_files.h"
#include "os/system.h"
#include "ps1/format_table.h"
#include "scan/candidates.h"
#include "scan/packed/stream_budget.h"
#include "scan/packed/unpacker.h"
#include "trilace/scan.h"

namespace trilace::scan {
namespace {

constexpr std::size_t window_step = std::size_t{32} << 20;
constexpr std::size_t window_size = window_step + largest_find;
constexpr std::size_t most_finds = 1'000'000;
constexpr std::size_t most_near_misses = 1000;

constexpr unsigned deepest_stream = 3;

/// Aligned to a cache line: on AMD processors, the system reads into other memory at half speed.
class WindowBuffer {
 public:
  explicit WindowBuffer(std::size_t size)
      : lines_(std::make_unique_for_overwrite<Line[]>((size / sizeof(Line)) + 1)), size_(size) {}

  std::span<std::byte> bytes() const { return {reinterpret_cast<std::byte*>(lines_.get()), size_}; }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  std::unique_ptr<Line[]> lines_;
  std::size_t size_;
};

/// What a search shares with those of its streams.
struct Limits {
  StreamBudget streams;
  std::size_t finds = 0;
};

/// Takes windows in their order. Keeps the valid candidates that are not chance matches inside
/// another find, and searches the compressed streams.
class Searcher {
 public:
  Searcher(const SearchSettings& settings, Limits& limits, unsigned depth)
      : settings_(settings), limits_(limits), depth_(depth) {}

  bool has_failed() const { return search_.error.has_value(); }

  /// Searches the first `size` bytes. The rest are there for what starts in those.
  void search_window(std::span<const std::byte> window, std::size_t size) {
    if (depth_ == 0) limits_.streams.earn(size);
    for (const std::vector<Candidate>& piece : find_candidates(window, size, settings_)) {
      for (const Candidate& candidate : piece) {
        if (!has_failed()) take(candidate, window.subspan(candidate.signature.offset));
      }
    }
    search_.bytes += size;
  }

  Search finish() {
    end_chain();
    return std::move(search_);
  }

 private:
  void take(const Candidate& candidate, std::span<const std::byte> bytes) {
    const std::uint64_t offset = search_.bytes + candidate.signature.offset;
    // Deflate stores some blocks uncompressed, and their finds are the stream's.
    if (offset < stream_end_) return;
    std::erase_if(around_, [&](const Find& find) { return find.range.end() <= offset; });
    const ps1::Format format = candidate.signature.format;
    const auto& [extent, flaw] = candidate.result;
    if (const std::optional<Codec> codec = candidate.signature.codec) {
      if (offset >= settings_.first_stream_at) open_stream(*codec, offset, bytes);
    } else if (extent) {
      Find find{.range = {offset, extent->length},
                .format = format,
                .triangles = extent->triangles,
                .flaw = flaw};
      if (!is_junk(find)) keep(std::move(find), bytes.first(extent->length));
    } else if (candidate.is_undecided) {
      warn_once(offset, "gave up on data that takes too long to tell from a find");
    } else if (flaw && around_.empty() && search_.near_misses.size() < most_near_misses) {
      search_.near_misses.push_back(
          {offset, fmt::format("nearly a {}, but at its byte {} {}", ps1::name_of(format),
                               flaw->offset, flaw->cause)});
    }
  }

  void warn_once(std::uint64_t offset, std::string text) {
    if (std::ranges::count(search_.warnings, text, &Remark::text) == 0) {
      search_.warnings.push_back({offset, std::move(text)});
    }
  }

  /// Pixel and vertex data can look like a valid file by chance, so finds inside an image are
  /// dropped. Inside a model only short or flawed ones are, since one corrupt count can stretch a
  /// model over real files.
  bool is_junk(const Find& find) const {
    constexpr std::uint64_t longest_by_chance = 256;
    constexpr std::size_t most_overlapping = 4;
    return around_.size() == most_overlapping ||
           std::ranges::any_of(around_, [&](const Find& outer) {
             // A small overlap is a file before it that is cut short.
             const bool is_inside = find.range.start + (find.range.size / 2) < outer.range.end();
             return is_inside && (ps1::info_of(outer.format).content == ps1::Content::image ||
                                  find.range.size <= longest_by_chance || find.flaw);
           });
  }

  void keep(Find find, std::span<const std::byte> bytes) {
    // A flawed find may be junk, and so hides nothing.
    if (!find.flaw) around_.push_back(find);
    const bool is_chained = ps1::info_of(find.format).is_chained;
    if (is_chained && join_chain(find, bytes)) return;
    if (++limits_.finds > most_finds) {
      search_.error = {
          ErrorKind::too_large,
          fmt::format("byte {}: stopped at the limit of {} finds", find.range.start, most_finds)};
    } else if (is_chained) {
      end_chain();
      chain_index_ = search_.finds.size();
      chain_.assign(bytes.begin(), bytes.end());
      search_.finds.push_back(std::move(find));
    } else if (store(find, bytes)) {
      search_.finds.push_back(std::move(find));
    }
  }

  bool store(Find& find, std::span<const std::byte> bytes) {
    const Result<void> stored = store_find(find, bytes, settings_.store);
    if (!stored) search_.error = stored.error();
    return stored.has_value();
  }

  /// False unless the find touches the chain. It may start with blocks that the chain has.
  bool join_chain(const Find& find, std::span<const std::byte> bytes) {
    if (chain_.empty()) return false;
    Find& chain = search_.finds[chain_index_];
    if (find.range.end() <= chain.range.end()) return true;
    if (find.range.start > chain.range.end() ||
        find.range.end() - chain.range.start > largest_find) {
      return false;
    }
    const auto more = bytes.subspan(static_cast<std::size_t>(chain.range.end() - find.range.start));
    chain.range.size += more.size();
    chain.triangles += find.triangles;
    chain_.insert(chain_.end(), more.begin(), more.end());
    return true;
  }

  void end_chain() {
    if (!chain_.empty() && !store(search_.finds[chain_index_], chain_)) {
      search_.finds.resize(chain_index_);
    }
    chain_.clear();
  }

  void open_stream(Codec codec, std::uint64_t offset, std::span<const std::byte> bytes) {
    if (depth_ == deepest_stream) {
      return warn_once(offset, fmt::format("not opened: compressed streams are nested over {} deep",
                                           deepest_stream));
    }
    if (!settings_.context.advance(0)) return;
    const StreamBudget::Outcome outcome = limits_.streams.unpack(unpacker_, codec, bytes);
    if (outcome.is_whole) search_unpacked({codec, {offset, unpacker_.consumed()}, {}});
    if (!outcome.refusal.empty()) warn_once(offset, std::string(outcome.refusal));
  }

  void search_unpacked(StreamSearch stream) {
    const SearchSettings settings{settings_.store, settings_.is_lenient, settings_.context};
    Searcher inner(settings, limits_, depth_ + 1);
    inner.search_window(unpacker_.bytes(), unpacker_.bytes().size());
    Search& found = stream.search = inner.finish();
    stream_end_ = stream.packed.end();
    search_.unpacked_bytes += found.bytes + found.unpacked_bytes;
    search_.error = std::exchange(found.error, std::nullopt);
    if (!found.finds.empty() || !found.streams.empty() || !found.warnings.empty() ||
        !found.near_misses.empty()) {
      search_.streams.push_back(std::move(stream));
    }
  }

  const SearchSettings& settings_;
  Limits& limits_;
  unsigned depth_;
  Search search_;
  /// The finds that reach past the last candidate's start.
  std::vector<Find> around_;
  /// The last find of a chained format, which more blocks may join, and so is not yet stored.
  std::vector<std::byte> chain_;
  std::size_t chain_index_ = 0;
  Unpacker unpacker_;
  std::uint64_t stream_end_ = 0;
};

Search slide_window(const Stream& stream, std::span<std::byte> buffer,
                    const SearchSettings& settings) {
  Limits limits;
  Searcher searcher(settings, limits, 0);
  for (std::size_t carried = 0; !searcher.has_failed(); carried = largest_find) {
    const auto window = buffer.first(carried + stream(buffer.subspan(carried)));
    const bool is_last = window.size() < window_size;
    searcher.search_window(window, is_last ? window.size() : window_step);
    if (is_last) break;
    settings.context.for_each(pieces_in(largest_find), [&](std::size_t piece) {
      const auto to = buffer.subspan(piece * piece_size, piece_size);
      std::copy_n(to.data() + window_step, to.size(), to.data());
    });
  }
  return searcher.finish();
}

}  // namespace

Result<void> store_find(Find& find, std::span<const std::byte> bytes, Spool* store) {
  find.digest = io::digest_of(bytes);
  if (store != nullptr) {
    TRILACE_TRY(find.stored_at, store->append(bytes));
  }
  return {};
}

Search search_bytes(std::span<const std::byte> bytes, const SearchSettings& settings) {
  Limits limits;
  Searcher searcher(settings, limits, 0);
  searcher.search_window(bytes, bytes.size());
  return searcher.finish();
}

Search search_stream(const Stream& stream, const SearchSettings& settings) {
  return slide_window(stream, WindowBuffer(window_size).bytes(), settings);
}

Search search_data(const Data& data, const SearchSettings& settings) {
  std::uint64_t position = 0;
  std::optional<Error> error;
  const auto read_on = [&](std::span<std::byte> to) {
    std::size_t size = std::min<std::uint64_t>(to.size(), data.size() - position);
    std::vector<Result<void>> reads(pieces_in(size));
    settings.context.for_each(reads.size(), [&](std::size_t piece) {
      const std::size_t first = piece * piece_size;
      reads[piece] =
          data.read(position + first, to.subspan(first, std::min(piece_size, size - first)));
    });
    if (const auto failed = std::ranges::find(reads, false, &Result<void>::has_value);
        failed != reads.end()) {
      size = static_cast<std::size_t>(failed - reads.begin()) * piece_size;
      error = failed->error();
    }
    position += size;
    return size;
  };
  const std::size_t size = std::min<std::uint64_t>(window_size, data.size());
  const WindowBuffer buffer(size);
  io::prefault(buffer.bytes().data(), size);
  Search search = slide_window(read_on, buffer.bytes(), settings);
  if (error) search.error = error;
  return search;
}

}  // namespace trilace::scan
