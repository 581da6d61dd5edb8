#include "scan/discs/chd.h"

#include <fmt/core.h>

#include "core/try.h"
#include "os/system.h"
#include "os/temporary_file.h"

namespace trilace::scan {
namespace {

namespace fs = std::filesystem;

/// Twice what a CD holds, with its subchannels.
constexpr std::uint64_t largest_chd_disc = std::uint64_t{2} << 30;

/// As its header states, in big-endian. The field moved in version 5.
Result<std::uint64_t> unpacked_size(const Data& packed) {
  TRILACE_TRY(const std::string head, packed.bytes_at(0, 40));
  if (head.size() < 40) return Error{ErrorKind::bad_input, "the CHD file is cut short"};
  std::uint64_t size = 0;
  for (const char byte : head.substr(head[15] >= 5 ? 32 : 28, 8)) {
    size = (size << 8) | static_cast<std::uint8_t>(byte);
  }
  return size;
}

/// The files of one run of chdman. An open file outlives its name.
class ChdFolder {
 public:
  explicit ChdFolder(const fs::path& folder)
      : folder_{folder},
        copy_(system_files(), folder / "disc.chd"),
        sectors_(system_files(), folder / "disc.bin") {}

  const fs::path& copy() const { return copy_.path(); }
  const fs::path& sectors() const { return sectors_.path(); }
  /// chdman tells the kind of sheet by the extension.
  fs::path sheet() const { return folder_.path / sheet_name; }

 private:
  static constexpr std::string_view sheet_name = "disc.cue";

  struct Remover {
    fs::path path;
    ~Remover() {
      system_files().remove(path / sheet_name);
      system_files().remove(path);
    }
  };

  Remover folder_;
  io::TemporaryFile copy_;
  io::TemporaryFile sectors_;
};

Result<void> copy_to_file(const Data& data, const fs::path& path) {
  constexpr std::size_t block_size = std::size_t{1} << 20;
  std::error_code error;
  const std::unique_ptr<OpenFile> file = system_files().open(path, OpenMode::create, error);
  for (std::uint64_t at = 0; at < data.size() && !error; at += block_size) {
    TRILACE_TRY(const std::string block, data.bytes_at(at, block_size));
    error = file->write_at(at, bytes_of(block));
  }
  if (!error) error = file->close();
  if (error) return spool_failure(error);
  return {};
}

Result<void> run_chdman(const fs::path& input, const ChdFolder& folder, const Context& context) {
  const std::vector<std::string> words{"chdman", "extractcd",
                                       "-i",     system_files().absolute(input).string(),
                                       "-o",     folder.sheet().string(),
                                       "-ob",    folder.sectors().string()};
  const io::ProgramOutcome outcome = io::run_program(words, [&] { return context.advance(0); });
  if (outcome.has_succeeded) return {};
  if (!outcome.is_installed) {
    return Error{ErrorKind::file_system,
                 "a CHD is unpacked by chdman; install it, from MAME or Debian's mame-tools"};
  }
  // Its last line says only that it has failed, and progress may come before the cause.
  std::string_view cause = outcome.complaint;
  cause = cause.substr(0, cause.rfind("Fatal error"));
  cause = cause.substr(0, cause.find_last_not_of(" \r\n") + 1);
  cause.remove_prefix(cause.find_last_of("\r\n") + 1);
  return Error{ErrorKind::bad_input, fmt::format("chdman cannot unpack it: {}", cause)};
}

}  // namespace

Result<std::shared_ptr<const Disc>> unpack_chd(const Data& packed, const fs::path& file,
                                               const Location& place, Findings& findings,
                                               const Context& context) {
  TRILACE_TRY(const std::uint64_t size, unpacked_size(packed));
  if (size > largest_chd_disc) {
    return Error{ErrorKind::too_large, "the CHD file holds over 2 GiB, and so is no CD"};
  }
  TRILACE_TRY(const fs::path home, io::make_private_folder());
  const ChdFolder folder(home);
  if (file.empty()) TRILACE_CHECK(copy_to_file(packed, folder.copy()));
  TRILACE_CHECK(run_chdman(file.empty() ? folder.copy() : file, folder, context));

  TRILACE_TRY(const FileContents text, system_files().load(folder.sheet()));
  const std::optional<Result<CueSheet>> sheet = parse_cue_sheet(text.bytes);
  if (!sheet || !*sheet || (*sheet)->files.size() != 1) {
    return Error{ErrorKind::bad_input, "chdman has given no cue sheet of one file"};
  }
  TRILACE_TRY(const SharedData sectors, open_file(system_files(), folder.sectors(), {}));
  const auto open = [&](std::size_t /*index*/) { return sectors; };
  return std::make_shared<const Disc>(**sheet, open, place, findings);
}

}  // namespace trilace::scan
