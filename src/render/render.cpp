// The picture is cut into bands of rows. Each draws the faces that reach it in one order, so no
// thread sees another's samples.
//
// A mesh that is drawn once is projected once, and its faces are sorted into the bands. Of one with
// more instances only those are sorted, and each band projects them in turn. So memory grows with
// what a scene holds, and not with what it draws.

#include "trilace/render.h"

#include <fmt/core.h>

#include <deque>

#include "core/sorting.h"
#include "core/try.h"
#include "render/billboards.h"
#include "render/framing.h"
#include "render/painter.h"

namespace trilace {
namespace render {
namespace {

constexpr std::uint32_t band_rows = 16;
constexpr std::uint32_t finest_scale = 3;
/// Faces that cover more between them get fewer samples to a pixel.
constexpr double most_samples_drawn = 1 << 29;

/// One mesh, ready to be drawn.
struct Layer {
  bool is_instanced() const { return placed->instances.size() > 1; }

  const PlacedMesh* placed = nullptr;
  DrawTrace trace;
  std::unique_ptr<Painter> painter = {};
  std::vector<Run> solid = {};
  std::vector<Run> blended = {};
  /// Its projected vertices, unless it is instanced.
  std::vector<ScreenVertex> corners = {};
};

/// Some runs of one instance.
struct Draw {
  const Layer* layer = nullptr;
  const Transform* instance = nullptr;
  std::span<const Run> runs;
  double nearness = 0;
};

/// A face that a band paints, or with `no_id` all that an instanced draw has there.
struct BandEntry {
  std::uint32_t draw;
  std::uint32_t triangle;
};

Face face_of(const Layer& layer, std::size_t triangle, bool mirrors,
             std::span<const ScreenVertex> corners) {
  auto [a, b, c] = layer.trace.triangles[triangle];
  if (mirrors) std::swap(b, c);
  return {{&corners[a], &corners[b], &corners[c]}, {a, b, c}};
}

class Renderer {
 public:
  Renderer(std::deque<Layer>& layers, const Camera& camera, bool is_draft)
      : camera_(camera), scale_(is_draft ? 2 : finest_scale) {
    double covered = 0;
    for (const Layer& layer : layers) covered += covered_samples(layer);
    covered /= scale_ * scale_;
    while (scale_ > 1 && covered * scale_ * scale_ > most_samples_drawn) --scale_;

    std::vector<Draw> blended;
    for (Layer& layer : layers) {
      if (!layer.is_instanced()) project(layer, layer.placed->instances[0], layer.corners);
      for (const Transform& instance : layer.placed->instances) {
        if (!layer.solid.empty()) draws_.push_back({&layer, &instance, layer.solid});
        add_blended(layer, instance, blended);
      }
    }
    sort_stably(blended, &Draw::nearness);
    draws_.insert(draws_.end(), blended.begin(), blended.end());
  }

  void draw(Picture& picture, const Context& context) const {
    const auto bands = sort_into_bands(picture.height);
    context.for_each(bands.size(), [&](std::size_t i) {
      const std::uint32_t top = static_cast<std::uint32_t>(i) * band_rows;
      Band band(picture.width, top, std::min(band_rows, picture.height - top), scale_);
      std::vector<ScreenVertex> corners;
      for (const BandEntry& entry : bands[i]) {
        const Draw& own = draws_[entry.draw];
        if (entry.triangle == no_id) {
          paint_instance(own, top, corners, band);
        } else {
          const Layer& layer = *own.layer;
          const Face face = face_of(layer, entry.triangle, own.instance->mirrors(), layer.corners);
          layer.painter->paint(entry.triangle, face, *own.instance, band);
        }
      }
      band.copy_to(picture);
    });
  }

 private:
  void project(const Layer& layer, const Transform& instance,
               std::vector<ScreenVertex>& corners) const {
    const auto snapped = [&](double pixels) {
      return static_cast<std::int32_t>(std::lrint(((pixels * scale_) - 0.5) * subpixel_steps));
    };
    const std::vector<Position>& positions = layer.placed->mesh.positions;
    corners.resize(std::max(corners.size(), positions.size()));
    for (const std::uint32_t vertex : layer.placed->used) {
      const Vector seen = camera_.seen(instance.point(positions[vertex]));
      const auto [x, y] = camera_.projected(seen);
      corners[vertex] = {seen, snapped(x), snapped(y)};
    }
  }

  /// Of many instances, a few stand for the rest.
  double covered_samples(const Layer& layer) const {
    const std::span<const Transform> instances = layer.placed->instances;
    const std::size_t measured = std::min<std::size_t>(instances.size(), 16);
    std::vector<ScreenVertex> corners;
    double area = 0;
    for (std::size_t k = 0; k < measured; ++k) {
      project(layer, instances[k * instances.size() / measured], corners);
      for (std::size_t i = 0; i < layer.trace.triangles.size(); ++i) {
        area += std::abs(static_cast<double>(face_of(layer, i, false, corners).twice_area()));
      }
    }
    return area * static_cast<double>(instances.size()) / static_cast<double>(measured) /
           (2 * subpixel_steps * subpixel_steps);
  }

  double nearness_of(const std::optional<Position>& point, const Transform& instance) const {
    return point ? camera_.seen(instance.point(*point))[2] : 0;
  }

  /// The runs of an instanced mesh stay together, so that it is projected once for them all.
  void add_blended(const Layer& layer, const Transform& instance, std::vector<Draw>& draws) const {
    if (layer.is_instanced() && layer.blended.size() > 1) {
      const double nearness = nearness_of(middle_of(layer.placed->box), instance);
      draws.push_back({&layer, &instance, layer.blended, nearness});
      return;
    }
    for (const Run& run : layer.blended) {
      draws.push_back({&layer, &instance, {&run, 1}, nearness_of(run.middle, instance)});
    }
  }

  /// Those that may cover a sample, in the order in which they are painted.
  template <class Visit>
  void for_each_face(const Draw& draw, std::span<const ScreenVertex> corners,
                     const Visit& visit) const {
    const bool mirrors = draw.instance->mirrors();
    const auto take = [&](const Run& run, bool takes_backs, bool takes_fronts) {
      for (std::uint32_t triangle = run.first; triangle < run.end; ++triangle) {
        const Face face = face_of(*draw.layer, triangle, mirrors, corners);
        if (face.may_cover_samples() && (face.twice_area() > 0 ? takes_fronts : takes_backs))
          visit(triangle, face);
      }
    };
    if (!draw.runs[0].middle) {
      for (const Run& run : draw.runs) take(run, true, true);
      return;
    }
    std::vector<Run> runs(draw.runs.begin(), draw.runs.end());
    sort_stably(runs, [&](const Run& run) { return nearness_of(run.middle, *draw.instance); });
    for (const Run& run : runs) {
      take(run, true, false);
      take(run, false, true);
    }
  }

  void paint_instance(const Draw& draw, std::int64_t first_row, std::vector<ScreenVertex>& corners,
                      Band& band) const {
    project(*draw.layer, *draw.instance, corners);
    for_each_face(draw, corners, [&](std::uint32_t triangle, const Face& face) {
      const auto [top, bottom] = face.rows();
      if (bottom > first_row * scale_ && top < (first_row + band_rows) * scale_)
        draw.layer->painter->paint(triangle, face, *draw.instance, band);
    });
  }

  /// As `Face::rows`, for a whole instance.
  std::array<std::int64_t, 2> rows_of(const Draw& draw) const {
    double top = HUGE_VAL;
    double bottom = 0;
    draw.layer->placed->for_each_hull_point(*draw.instance, [&](const Position& point) {
      const double y = camera_.projected(camera_.seen(point))[1] * scale_;
      top = std::min(top, y);
      bottom = std::max(bottom, y);
    });
    return {static_cast<std::int64_t>(top), static_cast<std::int64_t>(bottom) + 1};
  }

  std::vector<std::vector<BandEntry>> sort_into_bands(std::uint32_t height) const {
    std::vector<std::vector<BandEntry>> bands((height + band_rows - 1) / band_rows);
    const std::int64_t sample_rows = std::int64_t{band_rows} * scale_;
    const auto add = [&](BandEntry entry, const std::array<std::int64_t, 2>& rows) {
      const std::int64_t end = std::min(rows[1], std::int64_t{height} * scale_);
      for (std::int64_t band = rows[0] / sample_rows; band * sample_rows < end; ++band) {
        bands[static_cast<std::size_t>(band)].push_back(entry);
      }
    };
    for (std::uint32_t i = 0; i < draws_.size(); ++i) {
      const Draw& own = draws_[i];
      if (own.layer->is_instanced()) {
        add({i, no_id}, rows_of(own));
        continue;
      }
      for_each_face(own, own.layer->corners, [&](std::uint32_t triangle, const Face& face) {
        add({i, triangle}, face.rows());
      });
    }
    return bands;
  }

  const Camera& camera_;
  std::uint32_t scale_;
  /// In the order in which they are painted.
  std::vector<Draw> draws_;
};

/// Returns whether any mesh has strips.
bool count_layer_misses(const std::deque<Layer>& layers, Rendering& rendering) {
  std::uint64_t listed = 0;
  bool has_strips = false;
  for (const Layer& layer : layers) {
    const std::uint64_t copies = layer.placed->instances.size();
    for (const std::uint8_t misses : layer.trace.misses)
      rendering.triangles_by_misses[misses] += copies;
    const auto own = static_cast<std::uint64_t>(std::ranges::count(layer.trace.strips, no_id));
    has_strips = has_strips || own < layer.trace.strips.size();
    listed += copies * own;
  }
  rendering.left_in_list = has_strips ? listed : 0;
  return has_strips;
}

Result<void> check_picture(const PlacedMeshes& all, const RenderOptions& options) {
  const auto [shorter, longer] = std::minmax(options.width, options.height);
  if (shorter == 0 || longer > max_render_side) {
    return Error{ErrorKind::invalid_argument,
                 fmt::format("a picture of {} by {} pixels has a side that is not from 1 to {}",
                             options.width, options.height, max_render_side)};
  }
  if (all.drawn_triangles <= max_triangles) return {};
  return Error{ErrorKind::too_large,
               fmt::format("{}: {} triangles are more than the {} that a picture draws",
                           options.name, all.drawn_triangles, max_triangles)};
}

/// Adds meshes for the points and lines to `all`, which borrows them from `meshes`.
Result<Camera> frame_picture(PlacedMeshes& all, std::deque<Mesh>& meshes,
                             const RenderOptions& options, std::vector<std::string>& warnings) {
  static constexpr std::array in_place{Transform{}};
  const Error not_finite{ErrorKind::bad_input, options.name + ": a point or line lies too far out"};
  const std::uint64_t billboards = count_billboards(all);
  const bool has_billboards = billboards > 0 && billboards <= most_billboards;
  if (billboards > most_billboards) {
    warnings.push_back(fmt::format("{}: points and lines are not drawn, since there are over {}",
                                   options.name, most_billboards));
  }
  if (has_billboards && !frame_points_and_lines(all)) return not_finite;
  if (leave_out_parked_parts(all)) {
    warnings.push_back(options.name + ": parts at the end of the number range are not drawn");
  }
  Camera camera(all, options);
  if (!has_billboards) return camera;
  for (const PlacedMesh& placed : all.meshes) {
    meshes.push_back(billboards_of(placed, camera, options.show == Showing::textured));
  }
  for (const Mesh& mesh : meshes) all.meshes.emplace_back(mesh, in_place);
  if (!all.measure()) return not_finite;
  camera.refit(all);
  return camera;
}

Result<Rendering> render_placed(PlacedMeshes all, const RenderOptions& options,
                                const Context& context) {
  TRILACE_CHECK(check_picture(all, options));
  Rendering rendering{{options.width, options.height}};
  const std::size_t given = all.meshes.size();
  std::deque<Mesh> billboards;
  TRILACE_TRY(const Camera camera, frame_picture(all, billboards, options, rendering.warnings));
  std::deque<Layer> layers;
  bool has_strips = false;
  for (const PlacedMesh& placed : all.meshes) {
    TRILACE_TRY(DrawTrace trace, trace_draws(placed.mesh, options.cache, context));
    layers.push_back({&placed, std::move(trace)});
    if (layers.size() == given) has_strips = count_layer_misses(layers, rendering);
  }

  const bool is_textured = options.show == Showing::textured;
  const MaterialList materials = is_textured ? all.materials : MaterialList();
  TRILACE_TRY(SurfaceLoader loader, SurfaceLoader::open(materials, options));
  for (std::size_t i = 0; i < layers.size(); ++i) {
    Layer& layer = layers[i];
    layer.painter = is_textured || i >= given
                        ? surface_painter(layer.placed->mesh, camera, loader)
                        : miss_painter(layer.trace, has_strips, options.color_blind);
    for (const Run& run : layer.painter->runs()) {
      if (run.first < run.end) (run.blends ? layer.blended : layer.solid).push_back(run);
    }
  }
  std::ranges::copy(loader.warnings(), std::back_inserter(rendering.warnings));
  rendering.picture.pixels.resize(std::size_t{options.width} * options.height);
  Renderer(layers, camera, options.is_draft).draw(rendering.picture, context);
  return rendering;
}

}  // namespace
}  // namespace render

Result<Rendering> render_mesh(const Mesh& mesh, const RenderOptions& options,
                              const Context& context) {
  TRILACE_TRY(auto all, render::PlacedMeshes::of(mesh));
  return render::render_placed(std::move(all), options, context);
}

Result<Rendering> render_meshes(std::span<const InstancedMesh> meshes, const RenderOptions& options,
                                const Context& context) {
  TRILACE_TRY(auto all, render::PlacedMeshes::of(meshes));
  return render::render_placed(std::move(all), options, context);
}

}  // namespace trilace
