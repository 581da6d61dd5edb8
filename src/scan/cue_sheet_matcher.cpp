#include "scan/cue_sheet_matcher.h"

namespace trilace::scan {
namespace {

constexpr std::size_t most_held_sheets = 1000;
constexpr std::size_t most_held_files = 99;
constexpr std::uint64_t most_held_bytes = std::uint64_t{2} << 30;

std::string member_key(const std::filesystem::path& name) {
  return lower_case(name.lexically_normal().string());
}

}  // namespace

bool CueSheetMatcher::wants(const ArchiveEntry& entry, std::string_view head) const {
  const std::string key = member_key(entry.name);
  if (stored_sector_size(head) || wanted_.contains(key)) return true;
  // Audio tracks, and data tracks with no file system, can be recognized only by their size.
  return (key.ends_with(".bin") || key.ends_with(".img")) && entry.size &&
         (*entry.size % 2352 == 0 || *entry.size % 2336 == 0);
}

void CueSheetMatcher::add_sheet(const std::string& name, CueSheet sheet) {
  Sheet& added = sheets_.emplace_back(Sheet{name, std::move(sheet)});
  const std::filesystem::path path = io::path_text(name);
  for (const CueFile& file : added.sheet.files) {
    std::vector<std::string>& keys = added.keys.emplace_back();
    for (const std::filesystem::path& spelling : added.sheet.spellings(file, path, true)) {
      keys.push_back(member_key(path.parent_path() / spelling));
    }
    wanted_.insert(keys.begin(), keys.end());
  }
  if (sheets_.size() <= most_held_sheets) return;
  search_sheet(sheets_.front());
  sheets_.pop_front();
}

void CueSheetMatcher::add_file(const std::string& name, SharedData data) {
  files_.push_back({name, member_key(name), std::move(data)});
  for (auto sheet = sheets_.begin(); sheet != sheets_.end() && is_full();) {
    if (is_complete(*sheet)) {
      search_sheet(*sheet);
      sheet = sheets_.erase(sheet);
    } else {
      ++sheet;
    }
  }
  while (is_full()) search_oldest_file();
}

void CueSheetMatcher::note_searched(const std::string& name) { searched_.insert(member_key(name)); }

void CueSheetMatcher::clear() {
  for (; !sheets_.empty(); sheets_.pop_front()) search_sheet(sheets_.front());
  while (!files_.empty()) search_oldest_file();
}

bool CueSheetMatcher::is_full() const {
  std::uint64_t bytes = 0;
  for (const File& file : files_) bytes += file.data->size();
  return files_.size() > most_held_files || bytes > most_held_bytes;
}

bool CueSheetMatcher::is_complete(const Sheet& sheet) const {
  return std::ranges::all_of(sheet.keys, [&](const std::vector<std::string>& keys) {
    return std::ranges::find_first_of(files_, keys, {}, &File::key) != files_.end();
  });
}

SharedData CueSheetMatcher::take_file(const Sheet& sheet, std::size_t index) {
  for (const std::string& key : sheet.keys[index]) {
    if (const auto file = std::ranges::find(files_, key, &File::key); file != files_.end()) {
      SharedData data = std::move(file->data);
      searched_.insert(key);
      files_.erase(file);
      return data;
    }
    // ECM packs a disc's files one by one, and the names in its sheet stay as they were.
    if (searched_.contains(key) || searched_.contains(key + ".ecm")) return nullptr;
  }
  report_missing(sheet.sheet.files[index], archive_.inside(sheet.name), walker_.findings());
  return nullptr;
}

void CueSheetMatcher::search_sheet(const Sheet& sheet) {
  const Location place = archive_.inside(sheet.name);
  const auto open = [&](std::size_t index) { return take_file(sheet, index); };
  walker_.visit_disc(place, std::make_shared<Disc>(sheet.sheet, open, place, walker_.findings()));
}

void CueSheetMatcher::search_oldest_file() {
  const Member member{archive_.inside(files_.front().name), files_.front().data};
  searched_.insert(files_.front().key);
  files_.pop_front();
  walker_.visit({&member, 1});
}

}  // namespace trilace::scan
