#include "scan/discs/chd.h"
#include "scan/walker.h"
#include "support.h"
#include "targets.h"

namespace trilace::fuzz {
namespace {

void walk(const auto& visit) {
  const std::filesystem::path name = "a.cue";
  scan::Walker walker(0, system_files(), {.is_lenient = true});
  visit(walker, scan::Location{&name});
  for (const std::string& error : walker.findings().errors) {
    require(error.starts_with("a.cue: "), "no file is named in: " + error);
  }
}

void walk_disc(const auto& make_disc) {
  walk([&](scan::Walker& walker, const scan::Location& place) {
    walker.visit_disc(place, make_disc(place, walker.findings()));
  });
}

void walk_file(std::string bytes) {
  const scan::SharedData data = scan::data_in_memory(std::move(bytes));
  walk([&](scan::Walker& walker, const scan::Location& place) {
    const scan::Member file{place, data};
    walker.visit({&file, 1});
  });
}

}  // namespace

// The sectors' framing too: every file of the sheet is the input's second part.
void fuzz_cue(std::string_view input) {
  const auto [text, image] = split_files(input);
  const std::vector<char> exact(text.begin(), text.end());
  const auto parsed = scan::parse_cue_sheet({exact.data(), exact.size()});
  if (!parsed || !succeeded(*parsed)) return;
  const scan::CueSheet& sheet = **parsed;
  for (const scan::CueFile& file : sheet.files) {
    for (const std::filesystem::path& path : sheet.spellings(file, "a.cue", false)) {
      require(path.is_relative() && (!path.has_parent_path() || *path.begin() != ".."),
              "a sheet's files are in its folder");
    }
  }
  const scan::SharedData data = scan::data_in_memory(std::string(image));
  walk_disc([&](const scan::Location& place, scan::Findings& findings) {
    return std::make_shared<scan::Disc>(sheet, [&](std::size_t) { return data; }, place, findings);
  });
}

// The input starts at sector 16, since nothing reads those before it.
void fuzz_iso(std::string_view input) {
  const auto image = scan::data_in_memory(
      std::string(std::size_t{16} * scan::sector_data_size, '\0').append(input));
  walk_disc([&](auto&&...) { return std::make_shared<scan::Disc>(image, scan::sector_data_size); });
}

void fuzz_ecm(std::string_view input) { walk_file(std::string(input)); }

// Save states, and compressed streams inside other data.
void fuzz_state(std::string_view input) {
  if (!input.starts_with(scan::chd_mark)) walk_file(std::string(input));
}

// The input is the table of blocks and then the blocks, without the megabyte of zeros between them.
void fuzz_pbp(std::string_view input) {
  const auto [table, blocks] = split_files(input);
  constexpr std::size_t section = 0x28;
  std::string file("\0PBP", 4);
  file.resize(section);
  file[0x24] = section;
  file.append("PSISOIMG0000").resize(section + 0x4000);
  file.append(table).resize(section + 0x100000);
  walk_file(file.append(blocks));
}

}  // namespace trilace::fuzz
