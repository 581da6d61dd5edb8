#pragma once

#include <optional>

#include "scan/data.h"

struct archive;

namespace trilace::scan {

enum class Packing : std::uint8_t {
  archive,     ///< Zip, 7z, RAR, tar, LHA or CAB.
  compressed,  ///< One stream, which may be a tar.
};

/// By the first 512 bytes.
std::optional<Packing> packing_of(std::string_view head);

struct ArchiveEntry {
  /// Empty for a compressed stream.
  std::string name;
  /// As the archive claims.
  std::optional<std::uint64_t> size;
};

/// Reads members in their order, through libarchive.
class Archive {
 public:
  Archive(const Data& data, Packing packing);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive();

  /// Nothing at the end, or once it is too damaged to go on.
  std::optional<ArchiveEntry> next();
  /// Fills the span, unless the member ends or is damaged.
  std::size_t read(std::span<std::byte> to);
  /// What went wrong in those, if anything did since the last call.
  std::optional<std::string> take_error();
  /// At the end: whether a compressed stream was only the first thing in the data.
  bool has_other_data() const;

 private:
  void open(bool has_members);
  void note_failure(long status);

  const Data& data_;
  std::uint64_t position_ = 0;
  std::vector<std::byte> block_;
  struct archive* reader_ = nullptr;
  bool has_members_ = true;
  bool is_member_over_ = true;
  bool is_over_ = false;
  std::optional<std::string> error_;
};

}  // namespace trilace::scan
