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

/// Whether these first bytes open an archive or a disc. It takes `disc_head_size` of them.
bool opens_container(std::string_view head);

/// Searches one source, and all that is nested in it.
///
/// What it unpacks is limited, against archives that grow without end. Containers within it are
/// opened one at a time, so that the limit falls at the same place on any number of threads.
class Walker {
 public:
  Walker(std::uint64_t source_size, Files& files, Spool* store, const Context& context);

  /// Each may be plain data, an archive or a disc.
  void visit(std::span<const Member> members);
  void visit_disc(const Location& place, const std::shared_ptr<const Disc>& disc);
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
  void record(const Member& member, Search search);

  Files& files_;
  Spool* store_;
  Context context_;
  std::uint64_t allowance_;
  std::uint64_t spent_ = 0;
  bool has_stopped_ = false;
  Findings findings_;
};

/// False if it should be searched as plain data too: it only starts like an archive, or other data
/// follows.
bool visit_archive(Walker& walker, const Member& archive, Packing packing);

}  // namespace trilace::scan
