#pragma once

#include "scan/archive.h"
#include "scan/discs/disc.h"

namespace trilace::scan {

struct Member {
  Location place;
  SharedData data;
  /// For data between a disc's files, where it starts.
  std::optional<std::uint64_t> offset_on_disc = {};
};

/// Whether these first bytes open an archive, a disc or a save state. It takes `disc_head_size` of
/// them.
bool opens_container(std::string_view head);

/// Searches one source, and all that is nested in it.
///
/// What it unpacks is limited, against archives that grow without end. Containers within it are
/// opened one at a time, so that the limit falls at the same place on any number of threads.
class Walker {
 public:
  Walker(std::uint64_t source_size, Files& files, const SearchSettings& settings);

  /// Each may be plain data, an archive or a disc.
  void visit(std::span<const Member> members);
  void visit_disc(const Location& file, const std::shared_ptr<const Disc>& disc);
  void visit_stream(const Location& place, const Stream& stream);

  /// Counts unpacked bytes against the limit.
  void spend(std::uint64_t bytes) { spent_ += bytes; }
  /// Counts something that takes time or memory however small it is, such as a member.
  void spend_on_items(std::size_t count) { spend(std::uint64_t{count} << 14); }
  bool is_spent() const { return spent_ > allowance_; }

  Files& files() const { return files_; }
  Findings& findings() { return findings_; }

 private:
  void open(const Member& member, std::string_view head);
  /// For ECM and PBP. False if it holds no disc.
  bool visit_packed_discs(const Member& member, std::string_view head);
  void visit_chd(const Member& member);
  void visit_save_state(const Member& member);
  /// Adds a file of morphs to its search, which could not tell it from other data.
  void add_morph_file(const Member& member, Search& search) const;
  void record(const Member& member, Search search);
  /// `start` is the offset of the search's first byte.
  void record_at(PlacedFinds placed, std::uint64_t start, Search search);

  Files& files_;
  SearchSettings settings_;
  std::uint64_t allowance_;
  std::uint64_t spent_ = 0;
  bool has_stopped_ = false;
  Findings findings_;
};

/// If it should be searched as plain data too, gives where the other data starts: it only starts
/// like an archive, or something follows its stream.
std::optional<std::uint64_t> visit_archive(Walker& walker, const Member& archive, Packing packing);

}  // namespace trilace::scan
