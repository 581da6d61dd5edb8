#include "pack/scenes.h"

#include <cmath>
#include <numbers>

#include "core/cpu/dispatch.h"

namespace trilace::test {
namespace {

struct Exact {
  long double x, y, z;

  Exact(long double a, long double b, long double c) : x(a), y(b), z(c) {}
  Exact(const Vector& v) : x(v[0]), y(v[1]), z(v[2]) {}
  Exact operator+(const Exact& o) const { return {x + o.x, y + o.y, z + o.z}; }
  Exact operator-(const Exact& o) const { return {x - o.x, y - o.y, z - o.z}; }
  Exact operator*(long double k) const { return {x * k, y * k, z * k}; }
  long double dot(const Exact& o) const { return (x * o.x) + (y * o.y) + (z * o.z); }
  Exact cross(const Exact& o) const {
    return {(y * o.z) - (z * o.y), (z * o.x) - (x * o.z), (x * o.y) - (y * o.x)};
  }
  long double on(std::size_t axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
};

bool is_in_block(const std::array<int, 3>& cube) {
  return std::ranges::all_of(cube, [](int x) { return x >= 0 && x < 3; }) &&
         cube != std::array{2, 2, 2} && cube != std::array{1, 2, 2};
}

}  // namespace

Mesh lumpy_ball(std::uint32_t rings, const Position& centre) {
  Mesh mesh;
  mesh.precision = Precision::float64;
  std::vector<std::uint32_t>& list = mesh.parts.emplace_back().list;
  Dice dice(rings);
  const std::uint32_t around = 2 * rings;
  for (std::uint32_t i = 0; i < (rings + 1) * around; ++i) {
    const std::uint32_t ring = i / around;
    const double tilt = std::numbers::pi * ring / rings;
    const double turn = 2 * std::numbers::pi * (i % around) / around;
    const double radius = ring % rings == 0 ? 1 : dice.between(0.99, 1.01);
    Position point{std::sin(tilt) * std::cos(turn), std::sin(tilt) * std::sin(turn),
                   std::cos(tilt)};
    for (std::size_t k = 0; k < 3; ++k)
      point[k] = centre[k] + (std::round(point[k] * radius * 1024) / 1024);
    mesh.positions.push_back(point);
    const std::uint32_t next = (ring * around) + ((i + 1) % around);
    if (ring + 1 < rings) list.insert(list.end(), {i, i + around, next + around});
    if (ring > 0 && ring < rings) list.insert(list.end(), {i, next + around, next});
  }
  return mesh;
}

Mesh notched_block() {
  Mesh mesh;
  std::vector<std::uint32_t>& list = mesh.parts.emplace_back().list;
  for (int i = 0; i < 27 * 6; ++i) {
    const std::array cube{i % 3, i / 3 % 3, i / 9 % 3};
    const auto axis = static_cast<std::size_t>(i / 27 % 3);
    const int way = i < 81 ? 1 : -1;
    std::array neighbour = cube;
    neighbour[axis] += way;
    if (!is_in_block(cube) || is_in_block(neighbour)) continue;
    const auto first = static_cast<std::uint32_t>(mesh.positions.size());
    for (const auto& [u, v] : {std::pair(0, 0), {1, 0}, {1, 1}, {0, 1}}) {
      Position& corner =
          mesh.positions.emplace_back(Position{1.0 * cube[0], 1.0 * cube[1], 1.0 * cube[2]});
      corner[axis] += way > 0 ? 1 : 0;
      corner[(axis + 1) % 3] += way > 0 ? u : v;
      corner[(axis + 2) % 3] += way > 0 ? v : u;
    }
    list.insert(list.end(), {first, first + 1, first + 2, first, first + 2, first + 3});
  }
  return mesh;
}

Mesh tangle(Dice& dice) {
  Mesh mesh;
  const std::uint32_t kinds = dice.below(8);
  const std::size_t places = 3 + dice.below(40);
  const auto small = [&] { return static_cast<float>(dice.below(5)) / 4; };
  for (std::size_t i = 0; i < 2 * places; ++i) {
    mesh.positions.push_back(
        i < places ? Position{1.0 * dice.below(200), 1.0 * dice.below(200), 1.0 * dice.below(3)}
                   : mesh.positions[dice.below(places)]);
    if ((kinds & 1) != 0) mesh.normals.push_back({small() - 0.5F, small() - 0.5F, small() - 0.5F});
    if ((kinds & 2) != 0) mesh.uvs.push_back({small() * 3, -small()});
    if ((kinds & 4) != 0) mesh.colors.push_back({small(), small(), small(), 1});
  }
  mesh.materials = {matte_material("a"), matte_material("b"), matte_material("c")};
  mesh.groups = {{"", "g"}, {"o", "h", 2}};
  for (std::uint32_t parts = 1 + dice.below(14); parts > 0; --parts) {
    Part& part = mesh.parts.emplace_back(Part{dice.below(4) - 1, dice.below(3) - 1});
    for (std::uint32_t i = 3 * dice.below(30); i > 0; --i)
      part.list.push_back(dice.below(2 * places));
  }
  return mesh;
}

Assembly yard(Dice& dice) {
  Assembly assembly{lumpy_ball(6), {}};
  Mesh& geometry = assembly.geometry;
  geometry.materials = {matte_material("skin"), matte_material("floor")};
  geometry.parts[0].material = 0;
  const auto first = static_cast<std::uint32_t>(geometry.positions.size());
  geometry.positions.insert(geometry.positions.end(),
                            {{-9, -9, -4}, {9, -9, -4}, {9, 9, -4}, {-9, 9, -4}});
  geometry.parts.push_back({1, no_id, {first, first + 1, first + 3, first + 2}});
  assembly.instances = {
      {"floor", 1, 1}, {"nothing", 0, 0}, {"moved", 0, 1, Transform{.origin = {3, 0.1, 0}}}};
  for (int i = 0; i < 20; ++i) {
    const Vector axis = dice.vector(1);
    const Vector scale{dice.between(0.2, 1.5), dice.between(0.2, 1.5), i % 3 == 0 ? -1 : 0.05};
    assembly.instances.push_back(
        {"ball", 0, 1,
         Transform::of_parts(dice.vector(4), {axis[0], axis[1], axis[2], 0.5}, scale)});
  }
  return assembly;
}

Lace opened(Result<Packed>&& packed, OpenOptions options) {
  const auto bytes = std::make_shared<std::vector<std::byte>>(value_of(std::move(packed)).bytes);
  options.owner = bytes;
  return value_of(Lace::open(*bytes, std::move(options)));
}

std::vector<PlacedTriangle> unpacked_triangles(const Lace& lace) {
  const Mesh mesh = value_of(lace.unpack());
  const LaceContents contents = value_of(lace.contents());
  std::vector<PlacedTriangle> triangles;
  TriangleId id;
  for (const Part& part : mesh.parts) {
    for_each_triangle(part, [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
      while (id.triangle == contents.meshes.at(id.mesh).triangles) id = {id.mesh + 1, 0};
      triangles.push_back({{id.mesh, id.triangle++, part.material},
                           {mesh.positions[a], mesh.positions[b], mesh.positions[c]}});
    });
  }
  return triangles;
}

std::vector<PlainHit> plain_hits(std::span<const PlacedTriangle> triangles, const Ray& ray) {
  std::vector<PlainHit> hits;
  const Exact direction = ray.direction;
  for (const auto& [id, corners] : triangles) {
    const Exact u = Exact(corners[1]) - corners[0];
    const Exact v = Exact(corners[2]) - corners[0];
    const Exact from = Exact(ray.origin) - corners[0];
    const long double volume = u.dot(direction.cross(v));
    if (volume == 0) continue;
    const long double on_u = from.dot(direction.cross(v)) / volume;
    const long double on_v = direction.dot(from.cross(u)) / volume;
    const long double margin = std::min({on_u, on_v, 1 - on_u - on_v});
    if (margin > -1e-6) hits.push_back({id, v.dot(from.cross(u)) / volume, margin});
  }
  std::ranges::sort(hits, {}, &PlainHit::t);
  return hits;
}

long double plain_distance(const PlacedTriangle& triangle, const Position& point) {
  const auto& corners = triangle.corners;
  const Exact normal = (Exact(corners[1]) - corners[0]).cross(Exact(corners[2]) - corners[0]);
  long double squared = 1e300L * 1e300L;
  bool is_over_face = normal.dot(normal) > 0;
  for (std::size_t k = 0; k < 3; ++k) {
    const Exact edge = Exact(corners[(k + 1) % 3]) - corners[k];
    const Exact way = Exact(point) - corners[k];
    const Exact off =
        way -
        (edge * (edge.dot(edge) > 0 ? std::clamp(way.dot(edge) / edge.dot(edge), 0.0L, 1.0L) : 0));
    squared = std::min(squared, off.dot(off));
    is_over_face = is_over_face && edge.cross(way).dot(normal) > 0;
  }
  return is_over_face
             ? std::abs((Exact(point) - corners[0]).dot(normal)) / std::sqrt(normal.dot(normal))
             : std::sqrt(squared);
}

bool plain_overlap(const PlacedTriangle& triangle, const Box& box) {
  std::vector<Exact> polygon(triangle.corners.begin(), triangle.corners.end());
  for (std::size_t side = 0; side < 6 && !polygon.empty(); ++side) {
    const auto inside_by = [&](const Exact& p) {
      return side < 3 ? p.on(side) - box.min[side] : box.max[side - 3] - p.on(side - 3);
    };
    std::vector<Exact> clipped;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      const Exact& from = polygon[i];
      const Exact& to = polygon[(i + 1) % polygon.size()];
      if (inside_by(from) >= 0) clipped.push_back(from);
      if ((inside_by(from) >= 0) != (inside_by(to) >= 0))
        clipped.push_back(from +
                          ((to - from) * (inside_by(from) / (inside_by(from) - inside_by(to)))));
    }
    polygon = std::move(clipped);
  }
  return !polygon.empty();
}

void on_each_instruction_set(const std::function<void()>& body) {
  using enum InstructionSet;
  for (const InstructionSet limit : {baseline, sse4, avx2}) {
    SCOPED_TRACE(static_cast<int>(limit));
    instruction_set_limit = limit;
    if (limit <= best_instruction_set()) body();
  }
}

}  // namespace trilace::test
