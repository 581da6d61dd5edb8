#pragma once

#include <functional>
#include <tuple>

#include "scan/findings.h"

namespace trilace::scan {

/// Where a find is, taking archives and discs for folders.
struct Address {
  /// It ends with a slash.
  std::string folder;
  std::string name;
  Range range;

  auto order() const { return std::tie(folder, name, range.start); }
  bool is_in_file_of(const Address& other) const {
    return folder == other.folder && name == other.name;
  }
};

Address address_of(const PlacedFinds& placed, const Find& find);

/// Iterates over some of a scan's finds by nearness to an address: those in the same file, then in
/// the same folder, then by the length of the common path.
class Neighbors {
 public:
  /// `chosen` are indices into `addresses`, which is borrowed.
  Neighbors(std::span<const Address> addresses, std::vector<std::size_t> chosen);

  /// Calls `take` with each index, nearest first, until it returns false.
  void visit(const Address& from, const std::function<bool(std::size_t)>& take) const;

 private:
  std::span<const Address> addresses_;
  std::vector<std::size_t> sorted_;
};

}  // namespace trilace::scan
