#pragma once

#include <optional>

#include "scan/archive_reader.h"
#include "scan/data.h"
#include "scan/gzip_reader.h"

namespace trilace::scan {

/// By the first 512 bytes.
std::optional<Packing> packing_of(std::string_view head);

/// Reads the members of an archive or a compressed tar in their order. Any other compressed stream
/// is one member.
class Archive {
 public:
  Archive(const Data& data, Packing packing);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive() = default;

  /// Nothing at the end, or once it is too damaged to go on.
  std::optional<ArchiveEntry> next();
  /// Fills the span, unless the member ends or is damaged.
  std::size_t read(std::span<std::byte> to);
  /// The same for what a compressed stream holds after its last member. Its check comes after that.
  std::size_t read_stream(std::span<std::byte> to);
  /// What went wrong in those, if anything did since the last call.
  std::optional<std::string> take_error();

  /// Whether a check has failed that covers several members, so that none can be trusted.
  bool is_damaged_throughout() const { return is_damaged_throughout_; }
  /// At the end: 0 if the data only starts like an archive, or where it goes on after a sound
  /// stream.
  std::optional<std::uint64_t> other_data_at() const;

 private:
  std::size_t decompress(std::span<std::byte> to);

  const Data& data_;
  /// A compressed stream is read by one of these two.
  std::optional<GzipReader> gzip_;
  std::optional<ArchiveReader> filter_;
  /// What was read of the stream to tell if it is a tar, and is yet to be given out.
  std::string head_;
  std::optional<ArchiveReader> members_;
  std::optional<std::string> stream_error_;
  /// A cabinet's checksums are of blocks, which may hold several members.
  bool is_cabinet_ = false;
  bool is_stream_ = false;
  bool has_given_member_ = false;
  bool is_damaged_throughout_ = false;
};

}  // namespace trilace::scan
