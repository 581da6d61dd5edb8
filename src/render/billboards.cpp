#include "render/billboards.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/points_and_lines.h"
#include "core/sprites.h"
#include "core/vector_math.h"

namespace trilace::render {
namespace {

/// In pixels.
constexpr double line_half_width = 0.75;
constexpr double point_half_width = 1.5;

/// Zeros unless the mesh has such an attribute, with finite values.
template <std::size_t Size>
std::array<float, Size> floats_of(const Mesh& mesh, std::string_view name, std::uint32_t vertex) {
  std::array<float, Size> values = {};
  const auto attribute = std::ranges::find(mesh.custom_attributes, name, &CustomAttribute::name);
  if (attribute == mesh.custom_attributes.end() || attribute->type != ScalarType::float32 ||
      attribute->components != Size) {
    return values;
  }
  std::memcpy(values.data(), &attribute->bytes[vertex * sizeof(values)], sizeof(values));
  return std::ranges::all_of(values, [](float x) { return std::isfinite(x); })
             ? values
             : std::array<float, Size>{};
}

class BillboardMaker {
 public:
  BillboardMaker(const PlacedMesh& placed, const Camera& camera)
      : placed_(placed), source_(placed.mesh), camera_(camera) {
    mesh_.precision = Precision::float64;
    mesh_.color_space = source_.color_space;
    mesh_.uv_origin = source_.uv_origin;
  }

  Mesh make(bool has_materials) {
    if (has_materials) mesh_.materials = source_.materials;
    if (is_point_cloud(source_)) {
      mesh_.parts.emplace_back();
      for (const Transform& instance : placed_.instances) {
        for (const std::uint32_t vertex : placed_.used) add_point(vertex, instance);
      }
    }
    for (const PointLinePart& part : source_.point_line_parts) {
      mesh_.parts.push_back({has_materials ? part.material : no_id});
      for (const Transform& instance : placed_.instances) {
        for (const std::uint32_t vertex : part.points) add_point(vertex, instance);
        for (std::size_t i = 1; i < part.lines.size(); ++i) {
          add_line({part.lines[i - 1], part.lines[i]}, instance);
        }
      }
    }
    return std::move(mesh_);
  }

 private:
  /// False for a strip's restart marker, and for a vertex that the framing left out.
  bool is_shown(std::uint32_t vertex) const {
    return std::ranges::binary_search(placed_.used, vertex);
  }

  /// `shift` is in view space.
  void add_corner(std::uint32_t vertex, const Position& at, const Vector& shift, Uv uv_shift = {}) {
    mesh_.positions.push_back(sum(at, camera_.in_world(shift)));
    if (!source_.colors.empty()) mesh_.colors.push_back(source_.colors[vertex]);
    if (!source_.uvs.empty()) {
      const Uv& uv = source_.uvs[vertex];
      const float down = source_.uv_origin == UvOrigin::upper_left ? 1 : -1;
      mesh_.uvs.push_back({uv[0] + uv_shift[0], uv[1] + (down * uv_shift[1])});
    }
    if (mesh_.positions.size() % 4 != 0) return;
    const auto first = static_cast<std::uint32_t>(mesh_.positions.size() - 4);
    for (const std::uint32_t corner : {0U, 2U, 1U, 1U, 2U, 3U})
      mesh_.parts.back().list.push_back(first + corner);
  }

  void add_point(std::uint32_t vertex, const Transform& instance) {
    if (!is_shown(vertex)) return;
    const Position at = instance.point(source_.positions[vertex]);
    const double least = point_half_width * camera_.pixel_size(at);
    const auto [left, top, right, bottom] = floats_of<4>(source_, sprite_rectangle_name, vertex);
    const auto [width, height] = floats_of<2>(source_, sprite_uv_size_name, vertex);
    const auto span = [&](double from, double to) {
      return to - from > 2 * least ? std::array{from, to} : std::array{-least, least};
    };
    const std::array xs = span(left, right);
    const std::array ys = span(top, bottom);
    add_corner(vertex, at, {xs[0], -ys[0], least});
    add_corner(vertex, at, {xs[1], -ys[0], least}, {width, 0});
    add_corner(vertex, at, {xs[0], -ys[1], least}, {0, height});
    add_corner(vertex, at, {xs[1], -ys[1], least}, {width, height});
  }

  /// It is drawn a little nearer than it is, so that it shows on a face that it lies in.
  void add_line(const std::array<std::uint32_t, 2>& ends, const Transform& instance) {
    if (!is_shown(ends[0]) || !is_shown(ends[1])) return;
    const std::array at{instance.point(source_.positions[ends[0]]),
                        instance.point(source_.positions[ends[1]])};
    const auto from = camera_.projected(camera_.seen(at[0]));
    const auto to = camera_.projected(camera_.seen(at[1]));
    const Vector along = normalized({to[0] - from[0], from[1] - to[1], 0}, {1, 0, 0});
    for (std::size_t end = 0; end < 2; ++end) {
      const double half = line_half_width * camera_.pixel_size(at[end]);
      const double past = end == 0 ? -half : half;
      for (const double side : {-half, half}) {
        add_corner(ends[end], at[end],
                   {(past * along[0]) - (side * along[1]), (past * along[1]) + (side * along[0]),
                    2 * half});
      }
    }
  }

  const PlacedMesh& placed_;
  const Mesh& source_;
  const Camera& camera_;
  Mesh mesh_;
};

}  // namespace

std::uint64_t count_billboards(const PlacedMeshes& all) {
  std::uint64_t count = 0;
  for (const PlacedMesh& placed : all.meshes) {
    const Mesh& mesh = placed.mesh;
    const std::uint64_t own =
        is_point_cloud(mesh) ? mesh.positions.size() : count_points(mesh) + count_lines(mesh);
    count += own * placed.instances.size();
  }
  return count;
}

Mesh billboards_of(const PlacedMesh& placed, const Camera& camera, bool has_materials) {
  return BillboardMaker(placed, camera).make(has_materials);
}

}  // namespace trilace::render
