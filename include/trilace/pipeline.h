// Every verb of the command as a library call: files in, a job, files out, and a report.
//
// docs/commands.md says what each verb and option does. trilace/verbs.h runs the same verbs with
// options by name. An error of kind `invalid_argument` is one of usage. A report with `errors`
// tells of work that was done in part, or of a check that failed.
//
//     auto report = pipeline::optimize({.files = {"level.glb", "fast.glb"}}, {.overwrite = true});

#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "trilace/capsules.h"
#include "trilace/context.h"
#include "trilace/files.h"
#include "trilace/mesh_file.h"
#include "trilace/order_meshes.h"
#include "trilace/pack.h"
#include "trilace/ps1_files.h"
#include "trilace/ps1_reading.h"
#include "trilace/queries.h"
#include "trilace/render.h"
#include "trilace/report.h"
#include "trilace/result.h"
#include "trilace/simplify.h"

namespace trilace::pipeline {

using Path = std::filesystem::path;

/// What every verb is given.
struct Environment {
  /// Lets outputs be replaced, but no file that another asset needs.
  bool overwrite = false;
  /// Lets a mesh bring in files from outside its own folder.
  bool outside_files = false;
  /// For PlayStation models: anything that a scan finds images in, or dumps of VRAM. Then TOD, VDF
  /// and NDF files, or folders of them.
  std::vector<Path> textures = {};
  std::vector<Path> motions = {};
  Context context = {};
  /// Hears that a stage such as "packing" starts, and what the context's progress will add up to.
  std::function<void(std::string_view stage, std::uint64_t total)> on_stage = {};
  /// Where everything is read and written.
  std::reference_wrapper<Files> files = system_files();
  /// If set, it is given the answers to queries as they are found, in tables of bounded size, and
  /// the report's own table has only the columns. An error that it returns ends the verb.
  std::function<Result<void>(const Table&)> on_rows = {};
  /// A folder whose files do not count as outside. An input that is a folder is one too.
  Path root = {};
  Ps1Pose pose = {};
  /// Sees each scene that a verb has changed, before it is rounded and written. It still has what
  /// the output may not hold, such as meshlets. An error that it returns ends the verb.
  std::function<Result<void>(const Scene&)> on_scene = {};
};

/// Describes a mesh, a TIM image or a TOD motion.
Result<Report> info(const Path& file, const Environment& environment = {});

/// What to read and how to write it. If `input` is a folder, each mesh below it goes to the same
/// place below `output`, and one that fails stops no other.
struct RewriteRequest {
  Path input;
  Path output;
  /// For a folder: the outputs' extension, with its dot. If empty, each keeps its own.
  std::string extension = {};
  std::optional<Encoding> encoding = {};
  /// Cuts meshes into parts that 16-bit indices can hold.
  bool split = false;
  /// Rewrites a file in place even if some of its content is not kept.
  bool allow_loss = false;
  BatchLimits batch = {};
  HeaderOptions header = {};
  /// Its `scale` is also for a `.h` file.
  Ps1Options ps1 = {};
  /// These two are for glTF, as in `GltfOptions`.
  std::optional<Compression> compression = {};
  std::optional<QuantizeOptions> quantization = {};
  /// Options that only some formats obey, by name, with their extensions. Any other output fails.
  std::map<std::string, std::vector<std::string_view>> restricted_options = {};
  /// Simplifies first. A `max_error`, here or in `quantization`, bounds that and the output's
  /// rounding together.
  std::optional<SimplifyOptions> simplification = {};
  /// For converting images, as `write_ps1_images` takes it.
  std::optional<std::uint32_t> palette = {};
};

/// Writes a mesh in another format, or PlayStation images as PNG.
Result<Report> convert(const RewriteRequest& request, const Environment& environment = {});

struct OptimizeRequest {
  RewriteRequest files;
  OptimizeOptions options = {};
};

/// Orders triangles for the vertex cache. From glTF to glTF, all else in the document is kept.
Result<Report> optimize(const OptimizeRequest& request, const Environment& environment = {});

struct SimplifyRequest {
  RewriteRequest files;
  SimplifyOptions options = {};
};

/// Leaves fewer triangles, ordered as by `optimize`. From glTF to glTF, all else in the document is
/// kept.
Result<Report> simplify(const SimplifyRequest& request, const Environment& environment = {});

/// The limits of a console and its SDK. See docs/consoles.md.
struct Console {
  StripOptions strips = {.cache_size = no_cache, .join = StripJoin::none};
  /// Its `counts_repeats` follows from `header.indexed`.
  BatchLimits batch = {};
  HeaderOptions header = {};
  bool needs_16_bit_indices = false;
  /// What a whole frame can hold; 0 is no limit.
  std::uint32_t frame_triangles = 0;
  std::uint32_t frame_vertices = 0;
  const char* note = nullptr;
  /// In place of `batch.vertices` for a mesh with colours; 0 if they take no more room.
  std::uint32_t colored_batch_vertices = 0;
};

/// The presets, by name.
std::vector<std::pair<std::string_view, Console>> consoles();

struct StripRequest {
  RewriteRequest files;
  StripOptions strips = {};
  /// Where the format has no restart markers, fails instead of stitching with degenerate triangles.
  bool requires_join = false;
  /// For `.hmd`, in place of `strips.cache_size`: the PlayStation has no vertex cache.
  std::uint32_t hmd_cache_size = no_cache;
  Console console = {};
  /// Otherwise glTF output is planned for `gpu` in place of the default FIFO.
  bool requires_cache = false;

  /// Sets the other members to a console's preset. They may be changed afterwards.
  void set_console(const Console& preset);
};

Result<Report> strip(const StripRequest& request, const Environment& environment = {});

struct VerifyRequest {
  Path a;
  Path b;
  /// How far a vertex may have moved. With none it is 0, or what a `.lace` file or a quantized glTF
  /// states.
  std::optional<double> tolerance = {};
  bool positions_only = false;
  /// How a `.tmd` or `.hmd` among the two was written.
  Ps1Options ps1 = {};
};

/// Checks that two files draw the same triangles, as far as both formats can hold them. The fact
/// `same` has the answer, and the report's errors are the differences.
Result<Report> verify(const VerifyRequest& request, const Environment& environment = {});

struct PackRequest {
  std::vector<Path> inputs;
  Path output;
  PackOptions options = {};
  /// As in `PackFilesOptions`.
  std::size_t memory = 0;
  Path temporary_folder = {};
  std::optional<SimplifyOptions> simplification = {};
};

Result<Report> pack(const PackRequest& request, const Environment& environment = {});

/// A `.lace` file, or any mesh. A query's answers are its report's table.
struct QueryTarget {
  Path file;
  /// The most bytes that the open file may take; 0 is no limit.
  std::size_t memory_budget = 0;
  /// Each is a number in the file's list or, failing that, the name of all entries that are meant.
  std::vector<std::string> skip_materials = {};
  std::vector<std::string> skip_meshes = {};
  Cull cull = Cull::none;
};

/// `any` stops at whichever triangle it meets, and tells only whether there was one.
enum class RayMode : std::uint8_t { first, any, all };

struct RaycastRequest {
  QueryTarget target;
  std::vector<Ray> rays = {};
  RayMode mode = RayMode::first;
  bool barycentrics = false;
};

Result<Report> raycast(const RaycastRequest& request, const Environment& environment = {});

struct NearestRequest {
  QueryTarget target;
  std::vector<Position> points = {};
  double max_distance = std::numeric_limits<double>::infinity();
  /// The distance is negative inside.
  bool is_signed = false;
  /// Adds each point's winding number.
  bool winding = false;
};

Result<Report> nearest(const NearestRequest& request, const Environment& environment = {});

struct OverlapRequest {
  QueryTarget target;
  std::variant<std::vector<Box>, std::vector<Sphere>, std::vector<Capsule>> regions = {};
  /// For capsules: one move that frees each, in place of one for each triangle.
  bool merge = false;
};

Result<Report> overlap(const OverlapRequest& request, const Environment& environment = {});

struct SweepRequest {
  QueryTarget target;
  std::vector<Sweep> sweeps = {};
};

Result<Report> sweep(const SweepRequest& request, const Environment& environment = {});

struct ScanRequest {
  std::vector<Path> paths;
  /// The folder for the finds and their gallery.
  std::optional<Path> extract = {};
  /// As in `ScanOptions`.
  std::vector<ps1::Format> formats = {};
  bool is_lenient = false;
};

/// Finds PlayStation 1 data. The finds are the report's listing.
Result<Report> scan(const ScanRequest& request, const Environment& environment = {});

struct ViewRequest {
  /// If empty, the page has no mesh in it.
  Path input;
  /// A page or a PNG. If empty, a temporary page is opened on the desktop.
  Path output = {};
  RenderOptions picture = {};
};

Result<Report> view(const ViewRequest& request, const Environment& environment = {});

struct FolderSelection {
  /// Indices of files, in rising order.
  std::vector<std::size_t> chosen;
  /// Tells of the meshes that are left out for want of an extension, without the folder's name.
  std::optional<std::string> warning;
};

/// Which of a folder's files a verb takes, by their names alone, when its outputs get `extension`.
/// A format that is only read needs an extension, and gives way to a file of the same stem that it
/// may have been made from. ".png" takes the TIM images. With `ignores_case`, stems match in any
/// letter case.
FolderSelection select_inputs(std::span<const Path> files, std::string_view extension,
                              bool ignores_case = false);

struct LinkedFile {
  /// The absolute paths at which it is looked for, best first. There need be no such files.
  std::vector<Path> paths;
  /// A material library. What it names is listed only if it is there.
  bool is_library = false;
};

/// The buffers, material libraries and images that a mesh names, or the tracks of a cue sheet,
/// whose letter case may differ. It is for fetching them; what cannot be read names none.
std::vector<LinkedFile> linked_files(const Path& file, const Environment& environment = {});

}  // namespace trilace::pipeline
