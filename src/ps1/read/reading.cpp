#include <utility>

#include "ps1/display/vram.h"
#include "ps1/read/tod.h"
#include "ps1/read/walk.h"
#include "trilace/ps1_reading.h"

namespace trilace::ps1 {
namespace {

std::optional<Extent> extent_of(decoding::Walk& walk, Format format) {
  const decoding::Input& in = walk.in;
  const bool is_sound = info_of(format).walk != nullptr && info_of(format).walk(walk);
  // Reading will see only these bytes, and hold the file to the limit for their number.
  if (!is_sound || !walk.shows_something || !in.is_in_proportion_to(in.length())) {
    return std::nullopt;
  }
  return Extent{static_cast<std::size_t>(in.length()), walk.triangles};
}

Result<std::vector<Tim>> read_vram(std::span<const std::byte> bytes, std::string_view name) {
  decoding::Input in(bytes);
  if (!in.need(bytes.size() == display::vram_bytes, 0, "a dump of VRAM has exactly 1 MiB")) {
    return in.error(name);
  }
  std::vector<Tim> images(1);
  Block& vram = images[0].pixels = {0, 0, display::vram_width, display::vram_height};
  vram.halfwords.resize(bytes.size() / 2);
  for (std::size_t i = 0; i < vram.halfwords.size(); ++i) vram.halfwords[i] = in.u16(2 * i);
  return images;
}

}  // namespace

bool decoding::walk_tim_file(Walk& walk) {
  Offset start = 0;
  walk.shows_something = walk_tim(walk.in, start, nullptr);
  return walk.shows_something;
}

bool decoding::walk_tod_file(Walk& walk) {
  walk.shows_something = walk_tod(walk.in, nullptr);
  return walk.shows_something;
}

bool decoding::walk_spt_file(Walk& walk) {
  walk.shows_something = walk_spt(walk.in, nullptr);
  return walk.shows_something;
}

std::string_view name_of(Format format) { return info_of(format).extension.substr(1); }

Result<Model> read_model(std::span<const std::byte> bytes, Format format, std::string_view name) {
  if (info_of(format).content != Content::model || info_of(format).walk == nullptr) {
    return Error{ErrorKind::invalid_argument,
                 std::string(name) + ": no model is read from the bytes of this format"};
  }
  decoding::Input in(bytes);
  Model model;
  decoding::Builder builder(in, model);
  decoding::Walk walk{in, &builder};
  if (!info_of(format).walk(walk)) return in.error(name);
  builder.write_warnings();
  return model;
}

Result<std::vector<Tim>> read_tims(std::span<const std::byte> bytes, std::string_view name) {
  decoding::Input in(bytes);
  std::vector<Tim> tims;
  decoding::Offset at = 0;
  // Whatever follows the last image is no fault: files are often padded.
  for (Tim tim; decoding::walk_tim(in, at, &tim);) {
    tims.push_back(std::exchange(tim, {}));
    const bool is_padded_to_word = in.cover(at, 4) && in.u32(at) != 0x10;
    if (is_padded_to_word) at += at % 4;
  }
  if (tims.empty()) return in.error(name);
  return tims;
}

Result<std::vector<Tim>> read_images(std::span<const std::byte> bytes, Format format,
                                     std::string_view name) {
  if (format == Format::tim) return read_tims(bytes, name);
  if (format == Format::vram) return read_vram(bytes, name);
  if (format != Format::spt) {
    return Error{ErrorKind::invalid_argument, std::string(name) + ": this is no format of images"};
  }
  decoding::Input in(bytes);
  std::vector<Tim> images;
  if (!decoding::walk_spt(in, &images)) return in.error(name);
  return images;
}

std::optional<Extent> probe(std::span<const std::byte> bytes, Format format,
                            std::uint64_t& effort) {
  decoding::Input in(bytes, decoding::Input::Rules::strict, effort);
  decoding::Walk walk{in};
  const std::optional<Extent> extent = extent_of(walk, format);
  effort = in.effort();
  return extent;
}

Examination examine(std::span<const std::byte> bytes, Format format, std::uint64_t& effort) {
  decoding::Input in(bytes, decoding::Input::Rules::lenient, effort);
  decoding::Walk walk{in};
  const std::optional<Extent> extent = extent_of(walk, format);
  effort = in.effort();
  if (extent) return {extent, in.waived_flaw()};
  return {.flaw = walk.shows_something || in.has_evidence() ? in.fault() : std::nullopt};
}

}  // namespace trilace::ps1
