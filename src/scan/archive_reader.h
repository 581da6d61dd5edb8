#pragma once

#include <optional>

#include "scan/data.h"
#include "scan/finder.h"
#include "scan/rar_headers.h"

struct archive;

namespace trilace::scan {

enum class Packing : std::uint8_t {
  archive,     ///< Zip, 7z, RAR, tar, LHA or CAB.
  compressed,  ///< One stream, which may be a tar.
};

struct ArchiveEntry {
  /// Empty for a compressed stream.
  std::string name;
  /// As the archive claims.
  std::optional<std::uint64_t> size;
};

/// One pass of libarchive: over an archive's members, or over a compressed stream other than gzip,
/// which it gives as one member.
class ArchiveReader {
 public:
  ArchiveReader(const Data& data, Packing packing);
  /// For a tar as it is decompressed.
  explicit ArchiveReader(Stream tar);
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;
  ~ArchiveReader();

  /// Nothing at the end, or once it is too damaged to go on.
  std::optional<ArchiveEntry> next();
  /// Fills the span, unless the member ends or is damaged.
  std::size_t read(std::span<std::byte> to);
  /// What went wrong in those, if anything did since the last call.
  std::optional<std::string> take_error();
  /// How much of the data it has decoded.
  std::uint64_t consumed() const;
  /// Whether the data opened with no filter taking it for a compressed stream.
  bool is_unfiltered() const;

 private:
  void open(Packing packing);
  Result<std::size_t> read_block();
  void note_failure(int status);

  /// Null if it reads the stream.
  const Data* data_ = nullptr;
  Stream stream_;
  std::uint64_t position_ = 0;
  std::vector<std::byte> block_;
  struct archive* reader_ = nullptr;
  bool is_member_over_ = true;
  bool is_over_ = false;
  std::optional<std::string> error_;
  std::optional<RarHeaders> rar_headers_;
  /// Of a member that is checked here.
  std::optional<std::uint32_t> expected_crc_;
  unsigned long crc_ = 0;
};

}  // namespace trilace::scan
