// A model takes the TIM and the TOD beside it, so each target has one of its own as a companion.

#include "support.h"
#include "targets.h"
#include "trilace/ps1_files.h"
#include "trilace/ps1_looks.h"
#include "trilace/ps1_reading.h"

namespace trilace::fuzz {
namespace {

/// `read` takes bytes, and must accept whatever a scan would find in them.
void read_as(ps1::Format format, std::string_view input, const auto& read) {
  const std::vector<std::byte> bytes = exact_copy(input);
  succeeded(read(bytes));
  std::uint64_t effort = 1 << 20;
  const std::optional<ps1::Extent> strict = ps1::probe(bytes, format, effort);
  effort = 1 << 20;
  const std::optional<ps1::Extent> found = ps1::examine(bytes, format, effort).extent;
  require(found || !strict, "a lenient scan finds all that a strict one does");
  if (!found) return;
  require(found->length <= bytes.size(), "a find lies within the data");
  require(read(exact_copy(input.substr(0, found->length))));
}

/// Making a model's PNGs takes far longer than reading it, so one input in eight goes that far.
bool is_converted(std::string_view input) { return std::hash<std::string_view>()(input) % 8 == 0; }

void convert_model(const std::filesystem::path& path) {
  if (!checked_mesh(path)) return;
  const Result<Scene> scene = read_scene(path, *format_of("b.glb"));
  if (succeeded(scene)) write_and_read(*scene, ".glb");
}

void fuzz_model(ps1::Format format, const char* name, std::string_view input,
                const char* image_name = "a.tim") {
  const auto [model, tim] = split_files(input);
  read_as(format, model, [&](const auto& bytes) { return ps1::read_model(bytes, format, name); });
  if (!is_converted(input)) return;
  put(image_name, tim);
  convert_model(put(name, model));
}

}  // namespace

void fuzz_hmd(std::string_view input) { fuzz_model(ps1::Format::hmd, "a.hmd", input); }

// PMD too, whose packets are read by the same code. Its first byte tells it apart.
void fuzz_tmd(std::string_view input) {
  const bool is_pmd = input.starts_with('\x42');
  fuzz_model(is_pmd ? ps1::Format::pmd : ps1::Format::tmd, is_pmd ? "a.pmd" : "a.tmd", input);
}

void fuzz_bff(std::string_view input) { fuzz_model(ps1::Format::bff, "a.bff", input, "a.spt"); }

// PIL too, which has no id.
void fuzz_psi(std::string_view input) {
  const bool is_psi = input.starts_with("PSI");
  fuzz_model(is_psi ? ps1::Format::psi : ps1::Format::pil, is_psi ? "a.psi" : "a.pil", input,
             "a.spt");
}

void fuzz_spt(std::string_view input) {
  read_as(ps1::Format::spt, input,
          [](const auto& bytes) { return ps1::read_images(bytes, ps1::Format::spt, "a.spt"); });
}

void fuzz_vdf(std::string_view input) {
  const auto [morphs, tmd] = split_files(input);
  put("a.vdf", morphs);
  put("a.ndf", morphs);
  convert_model(put("a.tmd", tmd));
}

// The RSD, and then its other files in the order of their names here.
void fuzz_rsd(std::string_view input) {
  const auto [rsd, rest] = split_files(input);
  std::string_view others = rest;
  for (const char* const name : {"a.ply", "a.mat", "a.grp", "a.tim"}) {
    const auto [file, after] = split_files(others);
    put(name, file);
    others = after;
  }
  const std::filesystem::path path = put("a.rsd", rsd);
  succeeded(read_ps1_model(path));
  if (is_converted(input)) convert_model(path);
}

void fuzz_tim(std::string_view input) {
  const auto [tim, tmd] = split_files(input);
  read_as(ps1::Format::tim, tim, [](const auto& bytes) { return ps1::read_tims(bytes, "a.tim"); });
  const Result<std::vector<ps1::Tim>> images = read_ps1_images(put("a.tim", tim));
  if (!images) return;
  for (const ps1::Tim& image : *images) {
    const Picture picture = ps1::picture_of(image, ps1::count_palettes(image) - 1);
    require(picture.pixels.size() == std::size_t{picture.width} * picture.height,
            "a picture has all its pixels");
  }
  if (is_converted(input)) convert_model(put("a.tmd", tmd));
}

void fuzz_tod(std::string_view input) {
  const auto [tod, tmd] = split_files(input);
  read_as(ps1::Format::tod, tod,
          [](const auto& bytes) { return summarize_ps1_motion(bytes, "a.tod"); });
  if (auto model = ps1::read_model(exact_copy(tmd), ps1::Format::tmd, "a.tmd")) {
    succeeded(ps1::add_motion(*model, exact_copy(tod), "a.tod", "a"));
    require(ps1::set_rest_pose(*model, {}, "a.tmd"));
  }
  if (!is_converted(input)) return;
  const auto companions = open_ps1_companions({}, std::array{put("a.tod", tod)});
  if (!succeeded(companions)) return;
  const Result<Scene> scene =
      read_scene(put("a.tmd", tmd), *format_of("b.glb"), {.companions = companions->get()});
  if (succeeded(scene)) write_and_read(*scene, ".glb");
}

}  // namespace trilace::fuzz
