#include "scan/discs/ecm.h"

#include <fmt/core.h>

#include "core/try.h"
#include "scan/discs/disc.h"

namespace trilace::scan {
namespace {

/// Decodes records, each of which is a run of plain bytes or of sectors of one kind.
class EcmDecoder {
 public:
  EcmDecoder(const Data& packed, Spool& image, const Context& context)
      : packed_(packed), image_(image), context_(context) {}

  Result<void> decode() {
    for (;;) {
      TRILACE_TRY(const std::uint64_t header, take_header());
      const std::uint64_t last = header >> 2;
      if (last == UINT32_MAX) return flush();
      const auto kind = static_cast<Kind>(header & 3);
      for (std::uint64_t left = last + 1; left > 0;) {
        const std::size_t count =
            kind == Kind::bytes ? std::min<std::uint64_t>(left, block_size) : 1;
        TRILACE_CHECK(kind == Kind::bytes ? copy(count) : add_sector(kind));
        left -= count;
        if (decoded_.size() >= block_size) TRILACE_CHECK(flush());
      }
    }
  }

 private:
  enum class Kind : std::uint8_t { bytes, mode_1, mode_2_form_1, mode_2_form_2 };

  static constexpr std::size_t block_size = std::size_t{256} << 10;

  Error damage(std::string_view cause) const {
    return {ErrorKind::bad_input,
            fmt::format("byte {}: the ECM file {}", position_ - unread_.size(), cause)};
  }

  /// The bytes last until the next call.
  Result<std::string_view> take(std::size_t count) {
    if (unread_.size() < count) {
      position_ -= unread_.size();
      TRILACE_TRY(block_, packed_.bytes_at(position_, block_size));
      position_ += block_.size();
      unread_ = block_;
      if (unread_.size() < count) return damage("is cut short");
    }
    const std::string_view taken = unread_.substr(0, count);
    unread_.remove_prefix(count);
    return taken;
  }

  /// LEB128, of the kind in two bits and above them the count less one.
  Result<std::uint64_t> take_header() {
    std::uint64_t header = 0;
    for (unsigned shift = 0; shift < 35; shift += 7) {
      TRILACE_TRY(const std::string_view next, take(1));
      const auto byte = static_cast<std::uint8_t>(next[0]);
      header |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return header;
    }
    return damage("has a damaged count");
  }

  Result<void> copy(std::size_t count) {
    TRILACE_TRY(const std::string_view bytes, take(count));
    decoded_ += bytes;
    return {};
  }

  /// A sector of mode 2 has its sync and address in the record before it.
  Result<void> add_sector(Kind kind) {
    constexpr std::size_t address_size = 3;
    constexpr std::size_t form_2_data_size = 2324;
    const std::size_t start = decoded_.size();
    if (kind == Kind::mode_1) {
      decoded_ += sector_sync;
      TRILACE_CHECK(copy(address_size));
      decoded_ += '\1';
    } else {
      TRILACE_TRY(const std::string_view half, take(subheader_size / 2));
      decoded_.append(half).append(half);
    }
    TRILACE_CHECK(copy(kind == Kind::mode_2_form_2 ? form_2_data_size : sector_data_size));
    decoded_.resize(start + (kind == Kind::mode_1 ? raw_size : headless_size));
    return {};
  }

  Result<void> flush() {
    if (!context_.advance(0)) return Error{ErrorKind::cancelled, "the scan was cancelled"};
    TRILACE_CHECK(image_.append(bytes_of(decoded_)));
    decoded_.clear();
    return {};
  }

  const Data& packed_;
  Spool& image_;
  const Context& context_;
  /// Where the block ends in the packed data.
  std::uint64_t position_ = ecm_mark.size();
  std::string block_;
  std::string_view unread_;
  std::string decoded_;
};

}  // namespace

Result<SharedData> unpack_ecm(const Data& packed, Files& files, const Context& context) {
  TRILACE_TRY(const std::shared_ptr<Spool> image, Spool::create(files));
  TRILACE_CHECK(EcmDecoder(packed, *image, context).decode());
  return SharedData(image);
}

}  // namespace trilace::scan
