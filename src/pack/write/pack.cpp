#include "trilace/pack.h"

#include <map>

#include "core/blending.h"
#include "core/checks.h"
#include "core/material/uv_mapping.h"
#include "core/scalars.h"
#include "core/try.h"
#include "core/vector_math.h"
#include "core/wide_indices.h"
#include "pack/write/bvh_writer.h"
#include "pack/write/packer.h"
#include "pack/write/refining.h"
#include "pack/write/shape_splitting.h"
#include "pack/write/shape_writer.h"

namespace trilace::lace {
namespace {

using Instances = std::span<const Assembly::Instance>;

/// Whether it takes each point of a grid with this step to another.
bool keeps_to_grid(const Transform& transform, double step) {
  const auto is_whole = [](double x, double unit) { return std::fmod(x, unit) == 0; };
  return std::ranges::all_of(transform.origin, [&](double x) { return is_whole(x, step); }) &&
         std::ranges::all_of(transform.axes, [&](const Vector& axis) {
           return is_whole(axis[0], 1) && is_whole(axis[1], 1) && is_whole(axis[2], 1);
         });
}

/// Packs checked input.
class Packer {
 public:
  Packer(const PackInput& input, Instances instances, const PackOptions& options,
         const Context& context)
      : input_(input), instances_(instances), options_(options), context_(context) {}

  Result<Packed> run(Catalog catalog) {
    TRILACE_CHECK(find_shapes());
    context_.for_each(spaces_.size(), [&](std::size_t i) {
      SpacePlan& plan = spaces_[i];
      plan.space = std::make_unique<Space>(input_, plan.shapes, options_, context_);
      if (!options_.source_ids)
        rank_ordered_triangles(*plan.space, std::max<std::size_t>(plan.transforms.size(), 1));
    });
    TRILACE_TRY(const Box whole, find_whole());
    for (SpacePlan& plan : spaces_) TRILACE_CHECK(choose_grid_of(plan, whole));
    TRILACE_CHECK(refine_and_split(whole));
    for (SpacePlan& plan : spaces_) split_off_ordered_triangles(*plan.space, context_);
    add_split_shapes();
    context_.for_each(shapes_.size(), [&](std::size_t i) {
      ShapePlan& shape = shapes_[i];
      const SpacePlan& plan = spaces_[shape.space];
      if (!is_empty(shape)) {
        shape.encoded =
            encode_shape(input_, *plan.space, range_of(shape), shape.first_triangle, options_,
                         options_.cell_size / plan.stretch().value_or(1), context_);
      }
    });
    TRILACE_CHECK(check_not_cancelled(context_));
    return finish(std::move(catalog));
  }

 private:
  struct SpacePlan {
    std::vector<std::span<const PackInput::Run>> shapes;
    std::vector<Transform> transforms;
    std::unique_ptr<Space> space;

    /// For `WorldPlacement::stretch`.
    std::optional<double> stretch() const {
      if (transforms.empty()) return std::nullopt;
      return std::ranges::max(transforms, {}, &Transform::stretch).stretch();
    }
  };

  struct ShapePlan {
    std::size_t space = 0;
    std::size_t range = 0;
    /// Those that were split from it.
    std::vector<std::size_t> further_shapes = {};
    std::uint32_t first_triangle = 0;
    EncodedShape encoded = {};
  };

  const Space::Range& range_of(const ShapePlan& shape) const {
    return spaces_[shape.space].space->ranges[shape.range];
  }
  bool is_empty(const ShapePlan& shape) const {
    return range_of(shape).first == range_of(shape).end;
  }

  /// Space 0 is the world's. Each run of parts that has instances gets one of its own.
  Result<void> find_shapes() {
    spaces_.emplace_back();
    std::map<std::tuple<std::uint32_t, std::uint32_t, bool>, std::size_t> known_shapes;
    std::size_t parts_in_use = 0;
    for (const Assembly::Instance& instance : instances_) {
      TRILACE_CHECK(check_instance(instance, input_.runs.size()));
      const auto [known, is_new] = known_shapes.try_emplace(
          {instance.first_part, instance.part_count, instance.transform.has_value()},
          shapes_.size());
      shape_of_instance_.push_back(known->second);
      if (is_new) {
        if (instance.transform) spaces_.emplace_back();
        const std::size_t space = instance.transform ? spaces_.size() - 1 : 0;
        shapes_.push_back({space, spaces_[space].shapes.size()});
        spaces_[space].shapes.push_back(
            std::span(input_.runs).subspan(instance.first_part, instance.part_count));
        parts_in_use += instance.part_count;
      }
      if (instance.transform)
        spaces_[shapes_[known->second].space].transforms.push_back(*instance.transform);
    }
    if (parts_in_use > 2 * input_.runs.size())
      return invalid_argument("the instances' runs of parts overlap");
    return {};
  }

  Result<Box> find_whole() const {
    std::optional<Box> whole;
    for (std::size_t i = 0; i < instances_.size(); ++i) {
      const ShapePlan& shape = shapes_[shape_of_instance_[i]];
      if (is_empty(shape)) continue;
      TRILACE_TRY(const Box box,
                  checked_world_bounds(range_of(shape).bounds, instances_[i].transform));
      if (!whole) whole = box;
      whole->add(box);
    }
    return whole.value_or(Box{});
  }

  Result<void> choose_grid_of(SpacePlan& plan, const Box& whole) {
    return choose_grid(*plan.space, {whole, plan.stretch(), input_.precision}, options_, context_);
  }

  Result<void> refine_and_split(const Box& whole) {
    refine(whole);
    // Each split gains at least six bits, and a few are all that doubles have room for.
    for (int splits = 0; splits < 3 && has_default_grid(options_); ++splits) {
      bool has_split = false;
      for (SpacePlan& plan : spaces_) {
        if (!split_off_small_components(*plan.space, context_)) continue;
        TRILACE_CHECK(choose_grid_of(plan, whole));
        has_split = true;
      }
      if (!has_split) break;
      refine(whole);
    }
    return {};
  }

  void add_split_shapes() {
    std::vector<std::vector<std::size_t>> shapes_of(spaces_.size());
    for (std::size_t i = 0; i < shapes_.size(); ++i) shapes_of[shapes_[i].space].push_back(i);
    for (std::size_t space = 0; space < spaces_.size(); ++space) {
      const std::vector<Space::Range>& ranges = spaces_[space].space->ranges;
      for (std::size_t range = shapes_of[space].size(); range < ranges.size(); ++range) {
        ShapePlan& origin = shapes_[shapes_of[space][ranges[range].origin]];
        const std::uint32_t first_triangle = count_mesh_triangles(origin);
        origin.further_shapes.push_back(shapes_.size());
        shapes_.push_back({space, range, {}, first_triangle});
      }
    }
  }

  std::uint32_t count_mesh_triangles(const ShapePlan& shape) const {
    const ShapePlan& last =
        shape.further_shapes.empty() ? shape : shapes_[shape.further_shapes.back()];
    return last.first_triangle + range_of(last).end - range_of(last).first;
  }

  /// A step that was asked for holds shapes together only if their instances keep to its grid.
  bool has_instances_off_the_grid() const {
    return options_.bits == 0 && std::ranges::any_of(spaces_, [&](const SpacePlan& plan) {
             return std::ranges::any_of(plan.transforms, [&](const Transform& transform) {
               return !keeps_to_grid(transform, plan.space->unit);
             });
           });
  }

  void refine(const Box& whole) {
    const bool is_default = has_default_grid(options_);
    if (!is_default && !has_instances_off_the_grid()) return;
    std::vector<PlacedSpace> placed_spaces;
    for (SpacePlan& plan : spaces_) {
      if (plan.space->components.empty() || (!is_default && plan.transforms.empty())) continue;
      if (!is_default) make_refinable(*plan.space);
      placed_spaces.push_back({plan.space.get(), plan.transforms});
    }
    refine_spaces(placed_spaces, whole, input_.precision, options_, Contacts::all, context_);
  }

  Packed finish(Catalog catalog) {
    Bytes data;
    for (ShapePlan& shape : shapes_) {
      shape.encoded.ref.offset += data.size();
      put_bytes(data, std::exchange(shape.encoded.bytes, {}));
    }
    Packed packed;
    std::vector<StoredMesh> meshes;
    const auto add_record = [&](std::uint32_t number, const ShapePlan& plan) {
      if (is_empty(plan)) return;
      const auto& [bytes, shape, ref, quantization] = plan.encoded;
      const std::optional<Transform>& transform = instances_[number].transform;
      meshes.push_back({{number, ref, transform},
                        world_bounds(shape, transform),
                        shape.root.triangles,
                        shape.version()});
      packed.triangles += shape.root.triangles;
      packed.collapsed += quantization.collapsed;
      packed.max_error = std::max(
          packed.max_error,
          stated_error(quantization, shape.grid, meshes.back(), input_.precision, options_));
    };
    for (std::uint32_t number = 0; number < instances_.size(); ++number) {
      const ShapePlan& plan = shapes_[shape_of_instance_[number]];
      catalog.meshes.push_back({instances_[number].name, count_mesh_triangles(plan)});
      packed.dropped += range_of(plan).dropped;
      add_record(number, plan);
      for (const std::size_t shape : plan.further_shapes) add_record(number, shapes_[shape]);
    }
    packed.bytes = finish_file(std::move(data), meshes, catalog, packed.max_error);
    return packed;
  }

  const PackInput& input_;
  Instances instances_;
  const PackOptions& options_;
  const Context& context_;
  std::vector<SpacePlan> spaces_;
  std::vector<ShapePlan> shapes_;
  std::vector<std::size_t> shape_of_instance_;
};

/// The longer side of their bounds; 1 if there are none.
float extent_of(std::span<const Uv> uvs) {
  if (uvs.empty()) return 1;
  float extent = 0;
  for (const std::size_t axis : {0U, 1U}) {
    const auto [low, high] = std::ranges::minmax(uvs, {}, [&](const Uv& uv) { return uv[axis]; });
    extent = std::max(extent, high[axis] - low[axis]);
  }
  return extent;
}

/// Quantized glTF squeezes its UVs into a corner of the unit square, and has a texture transform
/// enlarge them. They need so many more bits to be as fine on the image as others are.
std::uint32_t uv_magnification_bits(const Mesh& geometry, const PackInput& input) {
  float scale = 1;
  for (const Material& material : geometry.materials) {
    for (const TextureMap& map : material.textures) {
      scale = std::max({scale, std::abs(map.transform.scale[0]), std::abs(map.transform.scale[1])});
    }
  }
  if (scale < 2) return 0;
  float extent = extent_of(geometry.uvs);
  for (const PackInput::Custom& custom : input.custom) {
    if (is_uv_set(*custom.attribute) && !custom.is_blank)
      extent = std::min(extent, extent_of(decode_attribute<Uv>(*custom.attribute)));
  }
  std::uint32_t bits = 0;
  for (; scale >= 2 && extent <= 0.5F && bits < 23; scale /= 2, extent *= 2) ++bits;
  return bits;
}

Result<Packed> pack_instances(const Mesh& geometry, Instances instances, const PackOptions& options,
                              const Context& context) {
  TRILACE_CHECK(check_options(options));
  TRILACE_CHECK(check_mesh(geometry));
  PackInput input{.positions = geometry.positions,
                  .precision = geometry.precision,
                  .mesh_count = instances.size()};
  Catalog catalog;
  if (!options.positions_only) {
    input.normals = geometry.normals;
    input.uvs = geometry.uvs;
    input.colors = geometry.colors;
    catalog = catalog_of(geometry, instances.size());
  }
  if (!options.positions_only && !options.drop_custom_attributes) {
    for (const CustomAttribute* const attribute : storable_attributes(geometry))
      input.custom.push_back({attribute, are_all_zeros(attribute->bytes)});
  }
  std::vector<Part> unrolled;
  for (const Part& part : geometry.parts) {
    if (!part.strips.empty()) unroll_strips(unrolled.emplace_back(part));
    input.runs.push_back(
        {options.positions_only ? Label{} : Label{part.material, part.group},
         part.strips.empty() ? part.list : unrolled.back().list,
         !options.positions_only && (part.keeps_order || is_blended(geometry, part))});
  }
  PackOptions refined = options;
  refined.uv_bits = std::min(options.uv_bits + uv_magnification_bits(geometry, input), 23U);
  return Packer(input, instances, refined, context).run(std::move(catalog));
}

/// Uses `storage` unless the positions are packed doubles already.
template <class Scalar>
std::span<const Position> as_packed_doubles(BasicPositionSpan<Scalar> positions,
                                            Scratch<Position>& storage) {
  if (std::is_same_v<Scalar, double> && positions.stride() == sizeof(Position)) {
    return {static_cast<const Position*>(positions.data()), positions.size()};
  }
  storage.resize(positions.size());
  for (std::size_t vertex = 0; vertex < storage.size(); ++vertex) {
    const auto [x, y, z] = positions[vertex];
    storage[vertex] = {x, y, z};
  }
  return storage;
}

template <class Scalar>
Result<Packed> pack_list(ConstIndexSpan given, BasicPositionSpan<Scalar> positions,
                         const PackOptions& options, const Context& context) {
  TRILACE_CHECK(check_options(options));
  TRILACE_CHECK(check_positions(positions));
  WideIndices wide(given, context);
  const std::span<const std::uint32_t> indices = wide.span();
  TRILACE_CHECK(check_list(indices, positions.size()));
  Scratch<Position> storage(context);
  PackInput input{as_packed_doubles(positions, storage),
                  std::is_same_v<Scalar, float> ? Precision::float32 : Precision::float64};
  const auto is_placed = [&](std::uint32_t vertex) { return is_finite(input.positions[vertex]); };
  if (!std::ranges::all_of(input.positions, is_finite) &&
      !std::ranges::all_of(indices, is_placed)) {
    return invalid_argument("the position of vertex " +
                            std::to_string(*std::ranges::find_if_not(indices, is_placed)) +
                            " is not finite");
  }
  input.runs = {{{}, indices}};
  const std::array instances{Assembly::Instance{"", 0, 1}};
  return Packer(input, instances, options, context).run({});
}

}  // namespace

Result<void> check_options(const PackOptions& options) {
  for (const double length :
       {options.max_error, options.grid_step, options.cell_size, options.finest_step}) {
    if (!(length >= 0 && length <= max_coordinate))
      return invalid_argument("an error, a step or a cell size must be a positive number");
  }
  if ((options.max_error != 0) + (options.grid_step != 0) + (options.bits != 0) > 1) {
    return invalid_argument(std::string("give only one of ").append(mention_option("max_error")) +
                            ", " + mention_option("grid_step") + " and " + mention_option("bits"));
  }
  if (!has_default_grid(options) && (options.finest_step != 0 || !options.neighbors.empty()))
    return invalid_argument("neighbors and a finest step are only for the default grid");
  if (options.finest_step != 0 &&
      options.finest_step != std::ldexp(1, std::ilogb(options.finest_step)))
    return invalid_argument("the finest step must be a power of two");
  for (const Box& box : options.neighbors) TRILACE_CHECK(check_corners(box, "a neighbor"));
  if (options.bits != 0 && (options.bits < 8 || options.bits > 30))
    return invalid_argument("a grid has 8 to 30 bits");
  if (options.normal_bits < 6 || options.normal_bits > 16)
    return invalid_argument("a normal has 6 to 16 bits");
  if (options.uv_bits < 6 || options.uv_bits > 23) return invalid_argument("a UV has 6 to 23 bits");
  return {};
}

Result<Box> checked_world_bounds(const Box& own, const std::optional<Transform>& transform) {
  const Box box = placed(own, transform);
  const auto is_near = [](const Box& b) { return magnitude_of(b) <= max_coordinate; };
  if (!is_near(own) || !is_near(box) ||
      (transform && (transform->stretch() > max_coordinate ||
                     !is_near({transform->origin, transform->origin})))) {
    return too_far();
  }
  return box;
}

}  // namespace trilace::lace

namespace trilace {

Result<Packed> pack(const Assembly& assembly, const PackOptions& options, const Context& context) {
  return lace::pack_instances(assembly.geometry, assembly.instances, options, context);
}

Result<Packed> pack(const Mesh& mesh, const PackOptions& options, const Context& context) {
  const std::array instances{
      Assembly::Instance{"", 0, static_cast<std::uint32_t>(mesh.parts.size())}};
  return lace::pack_instances(mesh, instances, options, context);
}

Result<Packed> pack(ConstIndexSpan indices, PositionSpan positions, const PackOptions& options,
                    const Context& context) {
  return lace::pack_list(indices, positions, options, context);
}

Result<Packed> pack(ConstIndexSpan indices, DoublePositionSpan positions,
                    const PackOptions& options, const Context& context) {
  return lace::pack_list(indices, positions, options, context);
}

}  // namespace trilace
