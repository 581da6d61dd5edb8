// PlayStation 1 files, from bytes. No offset or count in them is trusted. `name` is for errors,
// which read "name: byte N: cause".

#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "trilace/ps1_model.h"
#include "trilace/ps1_options.h"

namespace trilace::ps1 {

/// `vram` is a copy of all of the console's video memory.
enum class Format : std::uint8_t {
  tmd,
  hmd,
  tim,
  pmd,
  tod,
  bff,
  psi,
  spt,
  pil,
  rsd,
  vdf,
  ndf,
  vram
};

/// Lower case, such as "tmd".
std::string_view name_of(Format format);

/// For `tmd`, `hmd`, `pmd`, `bff`, `psi` and `pil`. A TMD or PMD has a node for each object, in
/// order.
Result<Model> read_model(std::span<const std::byte> bytes, Format format, std::string_view name);

/// The first image, and any that follow it directly.
Result<std::vector<Tim>> read_tims(std::span<const std::byte> bytes, std::string_view name);

/// For `tim`, `spt` and `vram`.
Result<std::vector<Tim>> read_images(std::span<const std::byte> bytes, Format format,
                                     std::string_view name);

/// Whether a TOD may add to a model's primitives, by showing an object in several places.
enum class Copies : std::uint8_t { allowed, refused };

/// Adds a TOD to a TMD's or PMD's model, as a clip of that name. The rest pose stays as it is.
/// Fails, changing nothing, if the TOD is damaged or shows an object that the model lacks.
Result<void> add_motion(Model& model, std::span<const std::byte> tod, std::string_view name,
                        std::string_view clip_name, Copies copies = Copies::allowed);

/// Adds the differences in a `vdf` or `ndf` file to a TMD's model, as the morphs `stem_0`, `stem_1`
/// and so on. Fails, changing nothing, unless they fill the file and lie within the model's
/// objects.
Result<void> add_morphs(Model& model, std::span<const std::byte> bytes, Format format,
                        std::string_view name, std::string_view stem);

/// Makes a frame of a clip the model's rest pose. The clips still play as they did.
/// Fails, changing nothing, if there is no such clip or frame.
Result<void> set_rest_pose(Model& model, const Ps1Pose& pose, std::string_view name);

struct Extent {
  /// To the end of all that the file refers to.
  std::size_t length = 0;
  std::uint64_t triangles = 0;
};

/// Whether a whole, valid file starts at the first byte, by stricter rules than those of reading.
/// The functions above read whatever it accepts. It rejects other data quickly.
///
/// Each record that it visits takes one from `effort`, and at 0 it gives up. That keeps a scan
/// linear on data that nearly passes at every offset.
std::optional<Extent> probe(std::span<const std::byte> bytes, Format format, std::uint64_t& effort);

struct Flaw {
  std::uint64_t offset = 0;
  std::string cause;
};

/// With a flaw and no extent, it is a near miss: the start of a real file, which cannot be read.
struct Examination {
  std::optional<Extent> extent = {};
  std::optional<Flaw> flaw = {};
};

/// As `probe`, but it lets one kind of flaw pass, and so some other data too.
Examination examine(std::span<const std::byte> bytes, Format format, std::uint64_t& effort);

}  // namespace trilace::ps1
