#pragma once

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "os/text.h"
#include "scan/finder.h"

namespace trilace::scan {

/// A file, or something inside it.
struct Location {
  const std::filesystem::path* source = nullptr;
  std::optional<std::string> member = {};
  /// How many archives and discs it is inside.
  unsigned depth = 0;

  /// Where its models may take textures from, if that is not the folder of its path.
  std::optional<std::string> home = {};
  bool is_on_disc = false;
  /// The `path` of the compressed file that it was unpacked from.
  std::optional<std::string> packed_as = {};

  Location inside(const std::string& name) const {
    return {source, member ? *member + "/" + name : name, depth + 1,
            is_on_disc ? home : std::nullopt, is_on_disc};
  }
  /// For what it unpacks to, which has no folders of its own.
  Location unpacked(const std::string& name) const {
    Location inner = inside(name);
    inner.home = scope();
    inner.packed_as = stored_path();
    return inner;
  }
  Location as_disc() const { return {source, member, depth, path().string() + "/", true}; }
  /// Its disc, or else its folder.
  std::string scope() const {
    return home.value_or(path().lexically_normal().parent_path().string());
  }
  /// As if archives and discs were folders.
  std::filesystem::path path() const {
    return member ? source->string() + '/' + io::path_text(*member) : source->string();
  }
  /// Where it lies among other files.
  std::string stored_path() const { return packed_as.value_or(path().string()); }
  std::string message(std::string_view cause) const {
    return source->string() + ": " + (member ? *member + ": " : "") + std::string(cause);
  }
};

/// A compressed stream inside other data. Its finds count as that data's, when they are matched.
struct Embedding {
  /// As `Location::stored_path`.
  std::string host;
  Range packed;
  std::uint64_t size = 0;
};

struct PlacedFinds {
  Location place;
  /// The place is a disc, and these are in none of its files.
  bool is_between_files = false;
  std::vector<Find> finds;
  std::optional<Embedding> embedding = {};
};

struct Findings {
  std::vector<PlacedFinds> places;
  std::uint64_t bytes = 0;
  std::vector<std::string> warnings;
  std::vector<std::string> errors;
  std::vector<std::string> near_misses;

  void warn(const Location& place, std::string_view what) {
    warnings.push_back(place.message(what));
  }
  void fail(const Location& place, std::string_view cause) {
    errors.push_back(place.message(cause));
  }
};

using io::lower_case;

}  // namespace trilace::scan
