// An archive is unpacked once, in order. Small members are gathered and searched side by side, and
// a large one is searched as it comes. Only large discs and archives go through a temporary file,
// since they are read out of order.
//
// A check comes after the data that it covers, so finds are withdrawn if it fails.

#include "core/try.h"
#include "scan/cue_sheet_matcher.h"

namespace trilace::scan {
namespace {

constexpr std::size_t small_member_size = largest_sheet;
constexpr std::size_t most_gathered_bytes = std::size_t{16} << 20;
constexpr std::size_t most_gathered_members = 1024;

class ArchiveWalk {
 public:
  ArchiveWalk(Walker& walker, const Member& archive, Packing packing)
      : walker_(walker),
        place_(archive.place),
        archive_(*archive.data, packing),
        matcher_(walker, place_) {}

  std::optional<std::uint64_t> run() {
    const std::size_t places_before = walker_.findings().places.size();
    while (!walker_.is_spent()) {
      std::optional<ArchiveEntry> entry = archive_.next();
      report_damage(place_);
      if (!entry) break;
      const bool is_stream = entry->name.empty();
      if (is_stream) entry->name = place_.path().stem().string();
      walker_.spend_on_items(1);
      take(*entry, is_stream ? place_.unpacked(entry->name) : place_.inside(entry->name));
    }
    read_to_the_check();
    if (archive_.is_damaged_throughout()) {
      withdraw_finds(places_before);
    } else {
      search_gathered();
      matcher_.clear();
    }
    return walker_.is_spent() ? std::nullopt : archive_.other_data_at();
  }

 private:
  /// Whether there was any.
  bool report_damage(const Location& place) {
    const std::optional<std::string> cause = archive_.take_error();
    if (cause) walker_.findings().fail(place, *cause);
    return cause.has_value();
  }

  void withdraw_finds(std::size_t places_kept) { walker_.findings().places.resize(places_kept); }

  void read_to_the_check() {
    for (std::size_t size = block_.size(); size == block_.size() && !walker_.is_spent();) {
      size = archive_.read_stream(std::as_writable_bytes(std::span(block_)));
      walker_.spend(size);
    }
    report_damage(place_);
  }

  std::size_t read(std::span<std::byte> to) {
    const std::size_t size = walker_.is_spent() ? 0 : archive_.read(to);
    walker_.spend(size);
    return size;
  }

  /// Up to `small_member_size`, and valid until the next call.
  std::string_view read_block() {
    return {block_.data(), read(std::as_writable_bytes(std::span(block_)))};
  }

  void take(const ArchiveEntry& entry, const Location& place) {
    const std::string_view head = read_block();
    const bool is_small = head.size() < small_member_size;
    if (report_damage(place)) return matcher_.note_searched(entry.name);
    if (is_small && has_sheet_name(entry.name) && take_sheet(entry.name, head)) return;

    const bool is_held = !head.empty() && matcher_.wants(entry, head);
    if (!is_held) matcher_.note_searched(entry.name);
    if (!is_small && !is_held && !opens_container(head)) return search_rest(place, head);

    Result<SharedData> data = is_small ? data_in_memory(std::string(head)) : spool_rest(head);
    if (report_damage(place)) return matcher_.note_searched(entry.name);
    if (!data) return walker_.findings().fail(place, data.error().message);
    if (is_held) return matcher_.add_file(entry.name, *std::move(data));
    gathered_bytes_ += (*data)->size();
    gathered_.push_back({place, *std::move(data)});
    if (gathered_bytes_ >= most_gathered_bytes || gathered_.size() >= most_gathered_members) {
      search_gathered();
    }
  }

  bool take_sheet(const std::string& name, std::string_view bytes) {
    std::optional<Result<CueSheet>> sheet = parse_cue_sheet(bytes);
    if (!sheet) return false;
    if (*sheet) {
      matcher_.add_sheet(name, **std::move(sheet));
    } else {
      walker_.findings().fail(place_.inside(name), sheet->error().message);
    }
    return true;
  }

  void search_rest(const Location& place, std::string_view head) {
    search_gathered();
    const std::size_t places_before = walker_.findings().places.size();
    walker_.visit_stream(place, [&](std::span<std::byte> to) {
      const std::size_t size = std::min(head.size(), to.size());
      std::copy_n(bytes_of(head).data(), size, to.data());
      head.remove_prefix(size);
      return size + read(to.subspan(size));
    });
    // The search may have stopped early, at one of its limits.
    while (!read_block().empty()) {
    }
    if (report_damage(place)) withdraw_finds(places_before);
  }

  Result<SharedData> spool_rest(std::string_view head) {
    TRILACE_TRY(const std::shared_ptr<Spool> spool, Spool::create(walker_.files()));
    for (std::string_view block = head; !block.empty(); block = read_block()) {
      TRILACE_CHECK(spool->append(bytes_of(block)));
    }
    return SharedData(spool);
  }

  void search_gathered() {
    walker_.visit(gathered_);
    gathered_.clear();
    gathered_bytes_ = 0;
  }

  Walker& walker_;
  const Location& place_;
  Archive archive_;
  CueSheetMatcher matcher_;
  std::string block_ = std::string(small_member_size, '\0');
  std::vector<Member> gathered_;
  std::uint64_t gathered_bytes_ = 0;
};

}  // namespace

std::optional<std::uint64_t> visit_archive(Walker& walker, const Member& archive, Packing packing) {
  return ArchiveWalk(walker, archive, packing).run();
}

}  // namespace trilace::scan
