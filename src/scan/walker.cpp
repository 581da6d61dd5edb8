#include "scan/walker.h"

#include <fmt/core.h>

#include <utility>

#include "core/try.h"
#include "formats/formats.h"
#include "ps1/display/vram.h"
#include "scan/discs/chd.h"
#include "scan/discs/ecm.h"
#include "scan/discs/iso9660.h"
#include "scan/discs/pbp.h"
#include "scan/packed/save_states.h"
#include "trilace/scan.h"

namespace trilace::scan {
namespace {

constexpr unsigned deepest_nesting = 8;
constexpr std::uint64_t least_allowance = std::uint64_t{8} << 30;
constexpr std::uint64_t allowance_per_byte = 1000;

}  // namespace

bool opens_container(std::string_view head) {
  return packing_of(head) || stored_sector_size(head) || head.starts_with(ecm_mark) ||
         head.starts_with(pbp_mark) || head.starts_with(chd_mark) || is_save_state(head);
}

Walker::Walker(std::uint64_t source_size, Files& files, const SearchSettings& settings)
    : files_(files),
      settings_(settings),
      allowance_(least_allowance + (allowance_per_byte * source_size)) {}

void Walker::visit(std::span<const Member> members) {
  // Left empty for containers.
  std::vector<std::optional<Search>> searches(members.size());
  settings_.context.for_each(members.size(), [&](std::size_t i) {
    if (!members[i].offset_on_disc) {
      const Result<std::string> head = members[i].data->bytes_at(0, disc_head_size);
      if (head && opens_container(*head)) return;
    }
    searches[i] = search_data(*members[i].data, settings_);
    add_morph_file(members[i], *searches[i]);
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
  SearchSettings as_plain_data = settings_;
  bool is_read = false;
  if (is_spent()) {
    is_read = true;
  } else if (place.depth >= deepest_nesting) {
    findings_.fail(place, fmt::format("not opened: archives and discs are nested over {} deep",
                                      deepest_nesting));
  } else if (const std::optional<Packing> packing = packing_of(head)) {
    const std::optional<std::uint64_t> rest = visit_archive(*this, member, *packing);
    as_plain_data.first_stream_at = rest.value_or(0);
    is_read = !rest;
  } else if (is_save_state(head)) {
    visit_save_state(member);
    is_read = true;
  } else if (head.starts_with(chd_mark)) {
    visit_chd(member);
    is_read = true;
  } else if (head.starts_with(ecm_mark) || head.starts_with(pbp_mark)) {
    is_read = visit_packed_discs(member, head);
  } else if (const std::optional<std::uint32_t> sector_size = stored_sector_size(head)) {
    visit_disc(place, std::make_shared<Disc>(member.data, *sector_size));
    is_read = true;
  }
  if (!is_read) record(member, search_data(*member.data, as_plain_data));
  if (is_spent() && !std::exchange(has_stopped_, true)) {
    findings_.fail(place, fmt::format("stopped unpacking at the limit of {} MiB for this file",
                                      allowance_ >> 20));
  }
}

bool Walker::visit_packed_discs(const Member& member, std::string_view head) {
  const auto unpack = [&]() -> Result<std::vector<SharedData>> {
    if (head.starts_with(pbp_mark)) return pbp_images(member.data);
    TRILACE_TRY(SharedData image, unpack_ecm(*member.data, files_, settings_.context));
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

void Walker::visit_chd(const Member& member) {
  const Location& place = member.place;
  const bool has_path = place.depth == 0 && &files_ == &system_files();
  const Result<std::shared_ptr<const Disc>> disc =
      unpack_chd(*member.data, has_path ? *place.source : "", place, findings_, settings_.context);
  if (!disc) return findings_.fail(place, disc.error().message);
  visit_disc(place, *disc);
}

void Walker::visit_save_state(const Member& member) {
  const Result<std::string> state = unpack_save_state(*member.data);
  if (!state) return findings_.fail(member.place, state.error().message);
  const bool was_packed = state->size() != member.data->size();
  const Location place = was_packed ? member.place.unpacked("state") : member.place;
  spend(state->size());
  Search search = search_bytes(bytes_of(*state), settings_);
  using ps1::display::vram_bytes;
  if (const std::optional<std::size_t> at = find_vram(*state)) {
    Find vram{{*at, vram_bytes}, ps1::Format::vram};
    const auto stored =
        store_find(vram, bytes_of(*state).subspan(*at, vram_bytes), settings_.store);
    if (stored) search.finds.push_back(vram);
    if (!stored) search.error = stored.error();
  } else if (state->size() > vram_bytes) {
    findings_.warn(place, "the save state's VRAM was not found, so it gives no textures");
  }
  record({place, nullptr}, std::move(search));
}

void Walker::add_morph_file(const Member& member, Search& search) const {
  const ps1::FormatInfo* const info = io::find_ps1_format(member.place.path());
  if (settings_.store == nullptr || info == nullptr || info->content != ps1::Content::morphs ||
      member.data->size() > largest_find || search.error) {
    return;
  }
  Find find{{0, member.data->size()}, info->format};
  const Result<std::string> bytes = member.data->bytes_at(0, largest_find);
  const Result<void> stored =
      bytes ? store_find(find, bytes_of(*bytes), settings_.store) : bytes.error();
  if (stored) search.finds.push_back(find);
  if (!stored) search.error = stored.error();
}

void Walker::visit_disc(const Location& file, const std::shared_ptr<const Disc>& disc) {
  const Location place = file.as_disc();
  std::vector<Member> members;
  for (DiscFile& listed : list_disc(*disc, place, findings_)) {
    Member& member = members.emplace_back(Member{place, nullptr});
    if (listed.path.empty()) {
      member.offset_on_disc = listed.ranges[0].start;
    } else {
      member.place = place.inside(listed.path);
    }
    member.data = joined_ranges(disc, std::move(listed.ranges));
    spend(member.data->size());
  }
  spend_on_items(members.size());
  visit(members);
}

void Walker::visit_stream(const Location& place, const Stream& stream) {
  record({place, nullptr}, search_stream(stream, settings_));
}

void Walker::record(const Member& member, Search search) {
  findings_.bytes += search.bytes + search.unpacked_bytes;
  spend(search.unpacked_bytes);
  if (search.error) findings_.fail(member.place, search.error->message);
  record_at({member.place, member.offset_on_disc.has_value(), {}},
            member.offset_on_disc.value_or(0), std::move(search));
}

void Walker::record_at(PlacedFinds placed, std::uint64_t start, Search search) {
  const auto tell = [&](std::span<const Remark> remarks, std::vector<std::string>& list) {
    for (const auto& [offset, text] : remarks) {
      list.push_back(placed.place.message(fmt::format("byte {}: {}", start + offset, text)));
    }
  };
  tell(search.warnings, findings_.warnings);
  tell(search.near_misses, findings_.near_misses);
  if (placed.place.member) spend_on_items(search.finds.size() + search.near_misses.size());
  for (Find& find : search.finds) find.range.start += start;
  if (!search.finds.empty()) findings_.places.emplace_back(placed).finds = std::move(search.finds);

  for (auto& [codec, packed, inner] : search.streams) {
    packed.start += start;
    const Embedding own{placed.place.stored_path(), packed};
    PlacedFinds stream{placed.place.unpacked(fmt::format("{}@{}", name_of(codec), packed.start)),
                       placed.is_between_files,
                       {},
                       placed.embedding.value_or(own)};
    stream.embedding->size = inner.bytes;
    record_at(std::move(stream), 0, std::move(inner));
  }
}

}  // namespace trilace::scan
