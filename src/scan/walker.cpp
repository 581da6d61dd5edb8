#include "scan/walker.h"

#include <fmt/core.h>

#include <utility>

#include "core/try.h"
#include "scan/discs/ecm.h"
#include "scan/discs/iso9660.h"
#include "scan/discs/pbp.h"

namespace trilace::scan {
namespace {

constexpr unsigned deepest_nesting = 8;
constexpr std::uint64_t least_allowance = std::uint64_t{8} << 30;
constexpr std::uint64_t allowance_per_byte = 1000;
/// It is not read, and would otherwise just seem to be empty.
constexpr std::string_view chd_mark = "MComprHD";

}  // namespace

bool opens_container(std::string_view head) {
  return packing_of(head) || stored_sector_size(head) || head.starts_with(ecm_mark) ||
         head.starts_with(pbp_mark) || head.starts_with(chd_mark);
}

Walker::Walker(std::uint64_t source_size, Files& files, Spool* store, const Context& context)
    : files_(files),
      store_(store),
      context_(context),
      allowance_(least_allowance + (allowance_per_byte * source_size)) {}

void Walker::visit(std::span<const Member> members) {
  // Left empty for containers.
  std::vector<std::optional<Search>> searches(members.size());
  context_.for_each(members.size(), [&](std::size_t i) {
    if (!members[i].offset_on_disc) {
      const Result<std::string> head = members[i].data->bytes_at(0, disc_head_size);
      if (head && opens_container(*head)) return;
    }
    searches[i] = search_data(*members[i].data, store_, context_);
  });
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (searches[i]) {
      record(members[i], *std::move(searches[i]));
    } else if (const auto head = members[i].data->bytes_at(0, disc_head_size); !head) {
      findings_.fail(members[i].place, head.error().message);
    } else {
      open(members[i], *head);
    }
  }
}

void Walker::open(const Member& member, std::string_view head) {
  const Location& place = member.place;
  bool is_read = false;
  if (is_spent()) {
    is_read = true;
  } else if (place.depth >= deepest_nesting) {
    findings_.fail(place, fmt::format("not opened: archives and discs are nested over {} deep",
                                      deepest_nesting));
  } else if (const std::optional<Packing> packing = packing_of(head)) {
    is_read = visit_archive(*this, member, *packing);
  } else if (head.starts_with(chd_mark)) {
    findings_.warn(place, "CHD files are not unpacked; turn it into cue and bin with chdman");
  } else if (head.starts_with(ecm_mark) || head.starts_with(pbp_mark)) {
    is_read = visit_packed_discs(member, head);
  } else if (const std::optional<std::uint32_t> sector_size = stored_sector_size(head)) {
    visit_disc(place, std::make_shared<Disc>(member.data, *sector_size));
    is_read = true;
  }
  if (!is_read) record(member, search_data(*member.data, store_, context_));
  if (is_spent() && !std::exchange(has_stopped_, true)) {
    findings_.fail(place, fmt::format("stopped unpacking at the limit of {} MiB for this file",
                                      allowance_ >> 20));
  }
}

bool Walker::visit_packed_discs(const Member& member, std::string_view head) {
  const auto unpack = [&]() -> Result<std::vector<SharedData>> {
    if (head.starts_with(pbp_mark)) return pbp_images(member.data);
    TRILACE_TRY(SharedData image, unpack_ecm(*member.data, files_, context_));
    return std::vector{std::move(image)};
  };
  const Result<std::vector<SharedData>> images = unpack();
  if (!images) {
    findings_.fail(member.place, images.error().message);
    return true;
  }
  for (std::size_t i = 0; i < images->size() && !is_spent(); ++i) {
    spend((*images)[i]->size());
    Member image{member.place.inside(fmt::format("disc{}", i + 1)), (*images)[i]};
    if (images->size() == 1) image.place.member = member.place.member;
    visit({&image, 1});
  }
  return !images->empty();
}

void Walker::visit_disc(const Location& place, const std::shared_ptr<const Disc>& disc) {
  std::vector<Member> members;
  for (DiscFile& file : list_disc(*disc, place, findings_)) {
    Member& member = members.emplace_back(Member{place, nullptr});
    if (file.path.empty()) {
      member.offset_on_disc = file.ranges[0].start;
    } else {
      member.place = place.inside(file.path);
    }
    member.data = joined_ranges(disc, std::move(file.ranges));
    spend(member.data->size());
  }
  spend_on_items(members.size());
  visit(members);
}

void Walker::visit_stream(const Location& place, const Stream& stream) {
  record({place, nullptr}, search_stream(stream, store_, context_));
}

void Walker::record(const Member& member, Search search) {
  const std::uint64_t start = member.offset_on_disc.value_or(0);
  findings_.bytes += search.bytes;
  if (search.error) findings_.fail(member.place, search.error->message);
  if (search.gave_up_at) {
    findings_.warn(member.place,
                   fmt::format("byte {}: gave up on data that takes too long to tell from a find",
                               start + *search.gave_up_at));
  }
  if (search.finds.empty()) return;
  if (member.place.member) spend_on_items(search.finds.size());
  for (Find& find : search.finds) find.range.start += start;
  findings_.places.push_back(
      {member.place, member.offset_on_disc.has_value(), std::move(search.finds)});
}

}  // namespace trilace::scan
