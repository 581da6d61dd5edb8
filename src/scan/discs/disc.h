#pragma once

#include <functional>

#include "scan/discs/cue_sheet.h"

namespace trilace::scan {

/// What a sector holds of a file.
inline constexpr std::uint32_t sector_data_size = 2048;

inline constexpr std::uint32_t raw_size = 2352;
/// A sector of mode 2 without its sync and address.
inline constexpr std::uint32_t headless_size = 2336;
inline constexpr std::size_t subheader_size = 8;
inline constexpr std::string_view sector_sync{"\0\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\0", 12};

/// So many bytes of an image tell its layout: to the end of sector 16.
inline constexpr std::size_t disc_head_size = std::size_t{17} * 2448;

/// Nothing if these bytes do not open a disc image.
std::optional<std::uint32_t> stored_sector_size(std::string_view head);

/// The user data of a disc's sectors, joined. Sound and video read as zeros.
class Disc final : public Data {
 public:
  /// An image with no sheet.
  Disc(SharedData image, std::uint32_t sector_size);
  /// `open` gives the sheet's file of that index, or null to leave it out.
  Disc(const CueSheet& sheet, const std::function<SharedData(std::size_t)>& open,
       const Location& place, Findings& findings);

  /// Where its data tracks and their gaps lie, in rising order.
  std::vector<Range> data_ranges() const;

  std::uint64_t size() const override { return size_; }
  Result<void> read(std::uint64_t offset, std::span<std::byte> to) const override;

 private:
  struct Track {
    Range range;
    SharedData stored;
    std::uint32_t sector_size = 0;

    Result<void> read(std::uint64_t offset, std::span<std::byte> to) const;
  };

  void add_file(const CueFile& file, const SharedData& data, const Location& place,
                Findings& findings);
  void add_run(SharedData stored, std::uint32_t sector_size, bool is_data);

  std::vector<Track> tracks_;
  std::uint64_t size_ = 0;
};

}  // namespace trilace::scan
