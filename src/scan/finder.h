#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "scan/data.h"
#include "scan/packed/codec.h"
#include "trilace/ps1_reading.h"

namespace trilace::scan {

struct Find {
  Range range;
  ps1::Format format = ps1::Format::tmd;
  std::uint64_t triangles = 0;
  /// Where its copy is in the store.
  std::uint64_t stored_at = 0;
  std::uint64_t digest = 0;
  /// Its offset counts from the find's start.
  std::optional<ps1::Flaw> flaw = {};
};

/// Something to tell the user, about the bytes at an offset.
struct Remark {
  std::uint64_t offset = 0;
  std::string text;
};

struct StreamSearch;

struct Search {
  /// These two are by offset.
  std::vector<Find> finds;
  std::vector<StreamSearch> streams;
  std::vector<Remark> warnings;
  std::vector<Remark> near_misses;
  std::uint64_t bytes = 0;
  /// What its compressed streams came to, at any depth.
  std::uint64_t unpacked_bytes = 0;
  /// Why it stopped early.
  std::optional<Error> error;
};

/// A compressed stream inside the data, which holds something.
struct StreamSearch {
  Codec codec = Codec::gzip;
  Range packed;
  Search search;
};

struct SearchSettings {
  /// Each find is copied there, unless it is null.
  Spool* store = nullptr;
  bool is_lenient = false;
  Context context = {};
  /// The compressed streams before this offset have been searched already.
  std::uint64_t first_stream_at = 0;
};

/// Fills the span with the next bytes, and says how many. Fewer than fit mean the end.
using Stream = std::function<std::size_t(std::span<std::byte>)>;

Search search_stream(const Stream& stream, const SearchSettings& settings);
Search search_data(const Data& data, const SearchSettings& settings);
Search search_bytes(std::span<const std::byte> bytes, const SearchSettings& settings);

/// Gives the find its digest, and copies it to the store if there is one.
Result<void> store_find(Find& find, std::span<const std::byte> bytes, Spool* store);

}  // namespace trilace::scan
