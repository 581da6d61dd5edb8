#include "scan/packed/save_states.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/byte_reader.h"
#include "core/try.h"
#include "ps1/display/vram.h"
#include "scan/packed/unpacker.h"

namespace trilace::scan {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t largest_state = std::size_t{128} << 20;

constexpr std::string_view duckstation_mark = "DUCC";
/// RetroArch's compression, and its container, whose first block is the core's own state.
constexpr std::string_view rzip_mark = "#RZIPv";
constexpr std::string_view retroarch_mark = "RASTATE";
constexpr std::size_t retroarch_header_size = 16;
constexpr std::string_view epsxe_mark = "ePSXe";
constexpr std::array pcsx_marks{"STv3 PCSX"sv, "STv4 PCSX"sv};

template <class T = std::uint32_t>
T number_at(std::string_view bytes, std::size_t at) {
  return load<T>(bytes_of(bytes).data() + at);
}

Error state_damage(std::size_t at, std::string_view cause) {
  return {ErrorKind::bad_input, fmt::format("byte {}: the save state {}", at, cause)};
}

Error state_too_large() {
  return {ErrorKind::too_large,
          fmt::format("the save state is over the limit of {} MiB", largest_state >> 20)};
}

Result<void> append_stream(Unpacker& unpacker, Codec codec, std::string_view file, Range packed,
                           std::string& state) {
  const auto start = static_cast<std::size_t>(packed.start);
  if (packed.end() > file.size()) return state_damage(start, "is cut short");
  const Unpacking result =
      unpacker.unpack(codec, bytes_of(file.substr(start, static_cast<std::size_t>(packed.size))),
                      largest_state - state.size());
  if (result == Unpacking::needs_room) return state_too_large();
  if (result == Unpacking::not_built) {
    return state_damage(start, "is in zstd, and this trilace was built without libzstd");
  }
  if (result != Unpacking::whole) {
    return state_damage(start, fmt::format("has a damaged {} stream", name_of(codec)));
  }
  state.append(reinterpret_cast<const char*>(unpacker.bytes().data()), unpacker.bytes().size());
  return {};
}

Result<std::string> unpack_duckstation(std::string file) {
  constexpr std::size_t method_at = 200;
  if (file.size() < method_at + 16) return state_damage(0, "is cut short");
  const std::uint32_t method = number_at(file, method_at);
  if (method == 0) return file;
  if (method > 2) {
    return state_damage(method_at, "is compressed in a way that is not read; save it with zstd");
  }
  Unpacker unpacker;
  std::string state;
  TRILACE_CHECK(append_stream(unpacker, method == 1 ? Codec::zlib : Codec::zstd, file,
                              {number_at(file, method_at + 12), number_at(file, method_at + 4)},
                              state));
  return state;
}

/// Chunks that are packed one by one, each after its length.
Result<std::string> unpack_rzip(std::string_view file) {
  constexpr std::size_t header_size = 20;
  if (file.size() < header_size) return state_damage(0, "is cut short");
  const char version = file[rzip_mark.size()];
  if (version != 1 && version != 2) return state_damage(rzip_mark.size(), "has an unknown version");
  const auto size = number_at<std::uint64_t>(file, 12);
  if (size > largest_state) return state_too_large();
  Unpacker unpacker;
  std::string state;
  for (std::size_t at = header_size; state.size() < size;) {
    if (file.size() - at < 4) return state_damage(at, "is cut short");
    const Range chunk{at + 4, number_at(file, at)};
    TRILACE_CHECK(
        append_stream(unpacker, version == 1 ? Codec::zlib : Codec::zstd, file, chunk, state));
    at = static_cast<std::size_t>(chunk.end());
  }
  return state;
}

/// The GPU plugin's record is a version of 1, the status, the last word that each control command
/// got, and then VRAM. It follows the processor's registers, whose size differs between forks.
std::optional<std::size_t> find_pcsx_vram(std::string_view state) {
  constexpr std::size_t first = 32 + 0x9000 + 0x290000;
  constexpr std::size_t record_size = 8 + (4 * 256);
  constexpr std::size_t offset_in_pcsx_reloaded = 0x29B749;
  const auto opens_record = [&](std::size_t at) {
    std::size_t commands = 0;
    for (std::size_t command = 3; command <= 8; ++command) {
      const std::uint32_t word = number_at(state, at + 8 + (4 * command));
      if (word != 0 && word >> 24 != command) return false;
      if (word != 0) ++commands;
    }
    return commands >= 3;
  };
  for (std::size_t at = first; at < first + 0x10000 && at + record_size <= state.size(); ++at) {
    if (number_at(state, at) == 1 && opens_record(at)) return at + record_size;
  }
  return state.starts_with(pcsx_marks[1]) ? std::optional(offset_in_pcsx_reloaded) : std::nullopt;
}

bool is_pcsx_state(std::string_view state) {
  return std::ranges::any_of(pcsx_marks, [&](auto mark) { return state.starts_with(mark); });
}

std::optional<std::size_t> find_core_vram(std::string_view state) {
  if (state.starts_with(epsxe_mark)) return 0x2733DF;
  if (is_pcsx_state(state)) return find_pcsx_vram(state);
  // DuckStation's marker, and Mednafen's name and size of the array.
  for (const std::string_view mark : {"\x08\0\0\0GPU-VRAM"sv, "GPURAM[0][0]\0\0\x10\0"sv}) {
    const std::size_t at = state.find(mark);
    if (at != std::string_view::npos) return at + mark.size();
  }
  return std::nullopt;
}

}  // namespace

bool is_save_state(std::string_view head) {
  const bool is_duckstation = head.starts_with(duckstation_mark) && has_at(head, 5, "\0\0\0"sv);
  return is_duckstation || is_pcsx_state(head) ||
         (head.starts_with(rzip_mark) && has_at(head, 7, "#")) || head.starts_with(epsxe_mark) ||
         head.starts_with(retroarch_mark) || head.starts_with("MDFNSVST");
}

Result<std::string> unpack_save_state(const Data& state) {
  if (state.size() > largest_state) return state_too_large();
  TRILACE_TRY(std::string file, state.bytes_at(0, largest_state));
  if (file.starts_with(rzip_mark)) return unpack_rzip(file);
  if (file.starts_with(duckstation_mark)) return unpack_duckstation(std::move(file));
  return file;
}

std::optional<std::size_t> find_vram(std::string_view state) {
  const std::size_t core =
      state.starts_with(retroarch_mark) ? std::min(retroarch_header_size, state.size()) : 0;
  const std::optional<std::size_t> at = find_core_vram(state.substr(core));
  if (!at || core + *at + ps1::display::vram_bytes > state.size()) return std::nullopt;
  return core + *at;
}

}  // namespace trilace::scan
