#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace trilace::scan {

/// Turns untrusted names into relative paths that any disk takes, and that no disk takes for the
/// same. Folders have no dots, and every file has one, so neither can be `..` or the other.
class OutputNames {
 public:
  /// `origin` has slashes or backslashes between its parts. The caller adds an extension.
  std::filesystem::path stem_for(std::string_view origin, std::uint64_t offset);

 private:
  /// The first spelling of each folder.
  std::map<std::string, std::filesystem::path> folders_;
  std::map<std::string, unsigned> uses_;
};

}  // namespace trilace::scan
