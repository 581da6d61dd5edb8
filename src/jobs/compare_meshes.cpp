#include "trilace/compare_meshes.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <numbers>
#include <optional>

#include "core/float_rounding.h"
#include "core/points_and_lines.h"
#include "core/scalars.h"
#include "core/try.h"
#include "core/vertices.h"
#include "jobs/attribute_nearness.h"
#include "jobs/material_matcher.h"
#include "jobs/mesh_steps.h"
#include "jobs/triangle_matching.h"
#include "order/arguments.h"
#include "trilace/color.h"

namespace trilace {
namespace {

using MeshPair = std::array<const Mesh*, 2>;

constexpr ComparedAttributes no_attributes{false, false, false, false, false};

struct AttributeKind {
  const char* name;
  bool ComparedAttributes::* is_compared;
  bool (*is_in)(const Mesh&);
};

constexpr std::array<AttributeKind, 5> attribute_kinds{{
    {"normals", &ComparedAttributes::normals, [](const Mesh& m) { return !m.normals.empty(); }},
    {"UVs", &ComparedAttributes::uvs, [](const Mesh& m) { return !m.uvs.empty(); }},
    {"colours", &ComparedAttributes::colors, [](const Mesh& m) { return !m.colors.empty(); }},
    {"custom attributes", &ComparedAttributes::custom_attributes,
     [](const Mesh& m) { return !m.custom_attributes.empty(); }},
    {"materials", &ComparedAttributes::materials, [](const Mesh& /*mesh*/) { return true; }},
}};

/// A mesh that lacks the array has `blank` for each vertex.
template <class T>
std::vector<T> concatenate(const MeshPair& meshes, std::vector<T> Mesh::* array, T blank = {}) {
  std::vector<T> both;
  both.reserve(meshes[0]->positions.size() + meshes[1]->positions.size());
  for (const Mesh* const mesh : meshes) {
    const std::size_t end = both.size() + mesh->positions.size();
    both.insert(both.end(), (mesh->*array).begin(), (mesh->*array).end());
    both.resize(end, blank);
  }
  return both;
}

const CustomAttribute* find_like(const CustomAttribute& wanted, const Mesh& mesh) {
  const auto found = std::ranges::find_if(mesh.custom_attributes, [&](const CustomAttribute& a) {
    return a.name == wanted.name && a.type == wanted.type && a.components == wanted.components;
  });
  return found == mesh.custom_attributes.end() ? nullptr : &*found;
}

bool compares_as_float(const Mesh& a, const Mesh& b) {
  return (a.precision == Precision::float32 || b.precision == Precision::float32) &&
         !float_rounding(a).exceeds(1e-6) && !float_rounding(b).exceeds(1e-6);
}

template <class T>
std::string shortest_text(T value) {
  std::array<char, 32> text = {};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

/// Triangles of one mesh that the other lacks.
struct Unmatched {
  std::uint64_t count = 0;
  DrawnTriangle first = {};

  void add(const DrawnTriangle& triangle) {
    if (count++ == 0) first = triangle;
  }
};

struct Match {
  std::array<Unmatched, 2> missing;
  /// Those that the other mesh has with the opposite winding.
  std::array<Unmatched, 2> flipped;
  std::array<std::uint64_t, 2> distinct = {};

  bool is_complete() const {
    return missing[0].count + missing[1].count + flipped[0].count + flipped[1].count == 0;
  }
};

/// The attributes that are compared, for the vertices of both meshes.
struct Attributes {
  /// For each vertex, the first with the same.
  Scratch<std::uint32_t> ids;
  Nearness nearness;
};

class Comparer {
 public:
  Comparer(const MeshPair& meshes, const CompareOptions& options, MaterialMatcher& matcher,
           const Context& context)
      : meshes_(meshes),
        options_(options),
        matcher_(matcher),
        context_(context),
        as_float_(compares_as_float(*meshes[0], *meshes[1])),
        positions_(concatenate(meshes, &Mesh::positions)),
        position_ids_(context) {
    if (as_float_) round_positions();
    position_ids_ = find_equal_positions(positions_, context);
  }

  Comparison run() {
    const ComparedAttributes shared = find_present_attributes();
    const Match whole = match(shared);
    if (!whole.is_complete()) {
      explain(whole, shared);
    } else if (shared.materials && options_.blend_order) {
      compare_blend_order(shared);
    }
    compare_points_and_lines(shared);
    for (std::size_t side = 0; side < 2; ++side) {
      result_.distinct_triangles[side] = whole.distinct[side];
      result_.redundant_triangles[side] = count_triangles(*meshes_[side]) - whole.distinct[side];
    }
    return std::move(result_);
  }

 private:
  /// Two positions that are within the tolerance must still be so once they are rounded.
  void round_positions() {
    for (std::size_t side = 0; side < 2 && options_.tolerance > 0; ++side)
      tolerance_ += std::numbers::sqrt3 * measure_float_rounding(*meshes_[side]).distance;
    for (Position& position : positions_) {
      for (double& x : position) x = round_to_float(x);
    }
  }

  void differ(std::string line) { result_.differences.push_back(std::move(line)); }

  ComparedAttributes find_present_attributes() const {
    ComparedAttributes present = no_attributes;
    for (const AttributeKind& kind : attribute_kinds) {
      present.*kind.is_compared = options_.attributes.*kind.is_compared &&
                                  (kind.is_in(*meshes_[0]) || kind.is_in(*meshes_[1]));
    }
    return present;
  }

  /// Those of either mesh, with zeros for the other if it lacks one.
  std::vector<CustomAttribute> concatenate_custom_attributes() const {
    std::vector<CustomAttribute> all;
    for (std::size_t side = 0; side < 2; ++side) {
      for (const CustomAttribute& attribute : meshes_[side]->custom_attributes) {
        const CustomAttribute* const like = find_like(attribute, *meshes_[1 - side]);
        if (side == 1 && like != nullptr) continue;
        std::vector<std::byte>& bytes = all.emplace_back(empty_like(attribute)).bytes;
        bytes.resize(positions_.size() * attribute.stride());
        std::byte* const second =
            bytes.data() + (meshes_[0]->positions.size() * attribute.stride());
        std::ranges::copy(attribute.bytes, side == 0 ? bytes.data() : second);
        if (like != nullptr) std::ranges::copy(like->bytes, second);
      }
    }
    return all;
  }

  Attributes identify_attributes(const ComparedAttributes& compared) const {
    const auto [a, b] = meshes_;
    Mesh both;
    both.positions.resize(positions_.size());
    if (compared.normals) both.normals = concatenate(meshes_, &Mesh::normals);
    if (compared.uvs) both.uvs = concatenate(meshes_, &Mesh::uvs);
    if (compared.colors) both.colors = concatenate(meshes_, &Mesh::colors, {1, 1, 1, 1});
    if (compared.custom_attributes) both.custom_attributes = concatenate_custom_attributes();
    // Where the two state different conventions, the first is converted as a writer would.
    for (std::size_t i = 0; i < a->uvs.size() && compared.uvs && a->uv_origin != b->uv_origin;
         ++i) {
      both.uvs[i][1] = 1 - both.uvs[i][1];
    }
    for (std::size_t i = 0; i < a->colors.size() && compared.colors; ++i) {
      both.colors[i] = convert_color(both.colors[i], a->color_space, b->color_space);
    }
    Attributes attributes{find_equal_vertices(both, context_), {positions_, tolerance_}};
    if (options_.rounding) {
      attributes.nearness.are_attributes_near = [this,
                                                 values = std::make_shared<Mesh>(std::move(both))](
                                                    std::uint32_t x, std::uint32_t y) {
        return have_near_attributes(*values, x, y, *options_.rounding);
      };
    }
    return attributes;
  }

  /// Equal for materials of either mesh that look the same.
  std::uint32_t material_id(std::size_t side, std::uint32_t material, bool is_compared) const {
    if (!is_compared) return no_id;
    const std::vector<std::uint32_t>& ids = *material_ids_[side];
    return material == no_id ? ids.back() : ids[material];
  }

  Scratch<DrawnTriangle> collect(std::size_t side, std::span<const std::uint32_t> attribute_ids,
                                 bool with_materials) const {
    const Mesh& mesh = *meshes_[side];
    const std::size_t base = side * meshes_[0]->positions.size();
    Scratch<DrawnTriangle> triangles(context_);
    triangles.reserve(count_triangles(mesh));
    for (const Part& part : mesh.parts) {
      const std::uint32_t material = material_id(side, part.material, with_materials);
      for_each_triangle(part, [&](auto... corners) {
        triangles.push_back(
            {{VertexKey{position_ids_[base + corners], attribute_ids[base + corners]}...},
             material,
             static_cast<std::uint32_t>(triangles.size())});
      });
    }
    return triangles;
  }

  /// In drawing order.
  Scratch<DrawnTriangle> collect_blended(std::size_t side,
                                         std::span<const std::uint32_t> attribute_ids) const {
    Scratch<DrawnTriangle> triangles = collect(side, attribute_ids, true);
    std::vector<bool> is_kept;
    for (const Part& part : meshes_[side]->parts) {
      is_kept.resize(is_kept.size() + count_triangles(part), is_blended(*meshes_[side], part));
    }
    std::erase_if(triangles, [&](const DrawnTriangle& each) { return !is_kept[each.number]; });
    return triangles;
  }

  void compare_blend_order(const ComparedAttributes& compared) {
    const auto blends = [](const Mesh* mesh) {
      return std::ranges::any_of(mesh->parts, [&](auto& part) { return is_blended(*mesh, part); });
    };
    if (!std::ranges::all_of(meshes_, blends)) return;
    const Attributes attributes = identify_attributes(compared);
    std::array runs{collect_blended(0, attributes.ids), collect_blended(1, attributes.ids)};
    std::optional<std::uint32_t> first = first_out_of_order(runs, attributes.nearness);
    if (first && !options_.blend_order_across_materials) {
      result_.not_compared.emplace_back(
          "the order of blended triangles of different materials, which engines sort");
      for (Scratch<DrawnTriangle>& run : runs) {
        std::ranges::sort(run, {},
                          [](auto& each) { return std::pair(each.material, each.number); });
      }
      first = first_out_of_order(runs, attributes.nearness);
    }
    if (!first) return;
    differ(options_.names[0] + ": blended triangles are drawn in another order in " +
           options_.names[1] + ", from triangle " + std::to_string(*first) + " on");
  }

  /// By its number in the first mesh.
  static std::optional<std::uint32_t> first_out_of_order(
      const std::array<Scratch<DrawnTriangle>, 2>& runs, const Nearness& nearness) {
    for (std::size_t i = 0, k = 0; i < runs[0].size() && k < runs[1].size();) {
      if (are_same(runs[0][i], runs[1][k], nearness)) {
        ++i;
        ++k;
      } else if (runs[0][i].is_degenerate()) {
        ++i;
      } else if (runs[1][k].is_degenerate()) {
        ++k;
      } else {
        return runs[0][i].number;
      }
    }
    return std::nullopt;
  }

  /// As degenerate triangles, so that they can be matched alike: a point is (a, a, a), and a line
  /// is both (a, b, b) and (b, a, a).
  Scratch<DrawnTriangle> collect_points_or_lines(std::size_t side, bool are_lines,
                                                 std::span<const std::uint32_t> attribute_ids,
                                                 bool with_materials) const {
    const Mesh& mesh = *meshes_[side];
    const std::size_t base = side * meshes_[0]->positions.size();
    const auto corner = [&](std::uint32_t vertex) {
      return VertexKey{position_ids_[base + vertex], attribute_ids[base + vertex]};
    };
    Scratch<DrawnTriangle> degenerates(context_);
    std::uint32_t number = 0;
    std::uint32_t material = no_id;
    const auto add = [&](std::uint32_t a, std::uint32_t b) {
      degenerates.push_back({{corner(a), corner(b), corner(b)}, material, number});
      if (a != b) degenerates.push_back({{corner(b), corner(a), corner(a)}, material, number});
      ++number;
    };
    const auto add_point = [&](std::uint32_t vertex) { add(vertex, vertex); };
    if (!are_lines && is_point_cloud(mesh)) for_each_point_line_vertex(mesh, add_point);
    for (const PointLinePart& part : mesh.point_line_parts) {
      material = material_id(side, part.material, with_materials);
      if (are_lines) {
        for_each_line(part, add);
      } else {
        std::ranges::for_each(part.points, add_point);
      }
    }
    keep_distinct(degenerates, context_);
    return degenerates;
  }

  void compare_points_and_lines(const ComparedAttributes& compared) {
    if (point_line_kinds(*meshes_[0]).empty() && point_line_kinds(*meshes_[1]).empty()) return;
    const Attributes attributes = identify_attributes(compared);
    for (const bool are_lines : {true, false}) {
      const std::array sets{
          collect_points_or_lines(0, are_lines, attributes.ids, compared.materials),
          collect_points_or_lines(1, are_lines, attributes.ids, compared.materials)};
      for (std::size_t side = 0; side < 2; ++side) {
        Scratch<DrawnTriangle> sought = sets[side];
        remove_matched(sought, sets[1 - side], attributes.nearness, context_);
        const auto twins = std::ranges::unique(sought, {}, &DrawnTriangle::number);
        const std::size_t count = sought.size() - twins.size();
        if (count == 0) continue;
        const std::string noun = are_lines ? "line" : "point";
        differ(options_.names[side] + ": " + std::to_string(count) + " " + noun +
               (count == 1 ? "" : "s") + " not in " + options_.names[1 - side] + ", such as " +
               noun + " " + std::to_string(sought[0].number) + " at" +
               place_text(sought[0].corners[0]));
      }
    }
  }

  std::string place_text(const VertexKey& corner) const {
    std::string text;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double x = positions_[corner.position][axis];
      text += axis == 0 ? " (" : " ";
      text += as_float_ ? shortest_text(static_cast<float>(x)) : shortest_text(x);
    }
    return text + ")";
  }

  Match match(const ComparedAttributes& compared) const {
    const Attributes attributes = identify_attributes(compared);
    std::array sets{Scratch<DrawnTriangle>(context_), Scratch<DrawnTriangle>(context_)};
    context_.for_each(2, [&](std::size_t side) {
      sets[side] = collect(side, attributes.ids, compared.materials);
      keep_distinct(sets[side], context_);
    });

    Match match;
    context_.for_each(2, [&](std::size_t side) {
      Scratch<DrawnTriangle> sought = sets[side];
      std::erase_if(sought, [](const DrawnTriangle& triangle) { return triangle.is_degenerate(); });
      match.distinct[side] = sought.size();
      remove_matched(sought, sets[1 - side], attributes.nearness, context_);

      Scratch<DrawnTriangle> absent = sought;
      for (DrawnTriangle& triangle : absent) std::swap(triangle.corners[1], triangle.corners[2]);
      remove_matched(absent, sets[1 - side], attributes.nearness, context_);
      for (const DrawnTriangle& triangle : sought) {
        const bool is_absent =
            std::ranges::binary_search(absent, triangle.number, {}, &DrawnTriangle::number);
        (is_absent ? match.missing : match.flipped)[side].add(triangle);
      }
    });
    return match;
  }

  void report(const Unmatched& unmatched, std::size_t side, const std::string& how) {
    if (unmatched.count == 0) return;
    std::string line = options_.names[side] + ": " + std::to_string(unmatched.count) +
                       (unmatched.count == 1 ? " triangle " : " triangles ") + how + " " +
                       options_.names[1 - side] + ", such as triangle " +
                       std::to_string(unmatched.first.number) + " at";
    for (const VertexKey& corner : unmatched.first.corners) line += place_text(corner);
    differ(std::move(line));
  }

  /// Reports the first side with anything unmatched. False if there is none.
  bool report_either(const Match& match, const std::string& how) {
    for (std::size_t side = 0; side < 2; ++side) {
      const Unmatched& missing = match.missing[side];
      if (missing.count + match.flipped[side].count == 0) continue;
      report(missing.count > 0 ? missing : match.flipped[side], side, how);
      return true;
    }
    return false;
  }

  /// Looks for the cause: first in the shape, then in each attribute alone.
  void explain(const Match& whole, const ComparedAttributes& shared) {
    const Match shape = match(no_attributes);
    if (!shape.is_complete()) {
      report(shape.missing[0], 0, "not in");
      report(shape.missing[1], 1, "not in");
      const std::size_t side = shape.flipped[0].count > 0 ? 0 : 1;
      report(shape.flipped[side], side, "with the opposite winding in");
      return;
    }
    bool is_explained = false;
    for (const AttributeKind& kind : attribute_kinds) {
      if (!(shared.*kind.is_compared)) continue;
      ComparedAttributes alone = no_attributes;
      alone.*kind.is_compared = true;
      const Match own = match(alone);
      if (own.is_complete()) continue;
      is_explained = true;
      if (const bool in_first = kind.is_in(*meshes_[0]); in_first != kind.is_in(*meshes_[1])) {
        differ("only " + options_.names[in_first ? 0 : 1] + " has " + kind.name);
        continue;
      }
      report_either(own, std::string("with other ") + kind.name + " in");
      if (alone.custom_attributes) name_custom_attributes();
      if (alone.materials) name_materials();
    }
    if (!is_explained) report_either(whole, "with other attributes in");
  }

  void name_custom_attributes() {
    for (std::size_t side = 0; side < 2; ++side) {
      for (const CustomAttribute& attribute : meshes_[side]->custom_attributes) {
        if (find_like(attribute, *meshes_[1 - side]) != nullptr) continue;
        differ("only " + options_.names[side] + " has " + attribute.name + " of that type");
      }
    }
  }

  /// Says how materials of one name, or else of one number, differ.
  void name_materials() {
    constexpr std::size_t most_named = 5;
    const MaterialList& a = meshes_[0]->materials;
    const MaterialList& b = meshes_[1]->materials;
    std::map<std::string_view, const Material*> by_name;
    for (const Material& material : b) by_name.emplace(material.name, &material);
    const std::size_t most_lines = result_.differences.size() + most_named;
    for (std::uint32_t i = 0; i < a.size() && result_.differences.size() < most_lines; ++i) {
      const bool is_named = !a[i].name.empty();
      const auto namesake = by_name.find(a[i].name);
      if (is_named ? namesake == by_name.end() : i >= b.size()) continue;
      const std::string_view aspect =
          matcher_.first_difference(a[i], is_named ? *namesake->second : b[i]);
      if (aspect.empty()) continue;
      std::string line = "material ";
      line.append(is_named ? a[i].name : std::to_string(i)).append(" has another ").append(aspect);
      differ(line.append(" in ").append(options_.names[1]));
    }
  }

  const MeshPair meshes_;
  const CompareOptions& options_;
  MaterialMatcher& matcher_;
  const Context& context_;
  const bool as_float_;
  double tolerance_ = options_.tolerance;
  /// The first mesh's, then the second's.
  std::vector<Position> positions_;
  Scratch<std::uint32_t> position_ids_;
  std::array<const std::vector<std::uint32_t>*, 2> material_ids_{
      &matcher_.ids_of(meshes_[0]->materials, 0), &matcher_.ids_of(meshes_[1]->materials, 1)};
  Comparison result_;
};

}  // namespace

Result<Comparison> compare_meshes(const Mesh& a, const Mesh& b, const CompareOptions& options,
                                  const Context& context) {
  MaterialMatcher matcher;
  return compare_meshes(a, b, options, matcher, context);
}

Result<Comparison> compare_meshes(const Mesh& a, const Mesh& b, const CompareOptions& options,
                                  MaterialMatcher& matcher, const Context& context) {
  TRILACE_CHECK(check_mesh(a));
  TRILACE_CHECK(check_mesh(b));
  if (!std::isfinite(options.tolerance) || options.tolerance < 0) {
    return invalid_argument("the tolerance must be a finite number, 0 or more");
  }
  return Comparer({&a, &b}, options, matcher, context).run();
}

}  // namespace trilace
