#include "trilace/simplify.h"

#include <numeric>

#include "core/checks.h"
#include "core/try.h"
#include "core/wide_indices.h"
#include "simplify/distance/distance_meter.h"
#include "simplify/reduction.h"

namespace trilace {
namespace simplifier {
namespace {

using Kind = VertexAttribute::Kind;

constexpr std::size_t most_attributes = 16;

std::uint32_t components_of(const VertexAttribute& attribute) {
  return attribute.kind == Kind::uv ? 2 : 3;
}
bool is_length(const VertexAttribute& attribute) {
  return attribute.kind == Kind::uv || attribute.kind == Kind::offset;
}
std::size_t stride_of(const VertexAttribute& attribute) {
  return attribute.stride != 0 ? attribute.stride : components_of(attribute) * sizeof(float);
}

Float4 value_of(const VertexAttribute& attribute, std::size_t vertex) {
  std::array<float, 4> value{};
  std::memcpy(value.data(),
              reinterpret_cast<const std::byte*>(attribute.first) + (vertex * stride_of(attribute)),
              components_of(attribute) * sizeof(float));
  return load_lanes<Float4>(&value);
}

Position widened(const std::array<float, 3>& p) { return {p[0], p[1], p[2]}; }

Result<void> check_hints(const SimplifyHints& hints, const TriangleList& list) {
  if (hints.attributes.size() > most_attributes)
    return invalid_argument("there are more than 16 attributes");
  for (const VertexAttribute& attribute : hints.attributes) {
    if (attribute.kind > Kind::offset) return invalid_argument("unknown kind of attribute");
    if (!std::isfinite(attribute.weight) || attribute.weight < 0) {
      return invalid_argument("an attribute's weight must be a finite number, 0 or more");
    }
    TRILACE_CHECK(check_strided(attribute.first, list.vertex_count,
                                components_of(attribute) * sizeof(float), stride_of(attribute)));
  }
  if (!hints.materials.empty() && hints.materials.size() != list.size()) {
    return invalid_argument("there must be a material for each triangle, or none");
  }
  if (!hints.locked.empty() && hints.locked.size() != list.vertex_count) {
    return invalid_argument("there must be a lock for each vertex, or none");
  }
  return {};
}

/// One caller's mesh, ready for any number of goals.
class SpanJob {
 public:
  SpanJob(const TriangleList& list, PositionSpan positions, const Context& context)
      : positions_(positions), context_(context), surface_(context), given_(context) {
    surface_.list = list;
  }

  Result<void> prepare(const SimplifyOptions& options, const SimplifyHints& hints, bool measures) {
    TRILACE_CHECK(add_positions());
    surface_.materials = hints.materials;
    add_channels(hints.attributes);
    if (options.keep_vertices || !hints.locked.empty()) {
      surface_.freedoms.assign(positions_.size(),
                               options.keep_vertices ? Freedom::pinned : Freedom::free);
    }
    for (std::size_t vertex = 0; vertex < hints.locked.size(); ++vertex) {
      if (hints.locked[vertex] != 0) surface_.freedoms[vertex] = Freedom::locked;
    }
    if (!measures) return {};
    given_.positions.resize(positions_.size(), Position{});
    for (const std::uint32_t vertex : surface_.list.indices)
      given_.positions[vertex] = widened(positions_[vertex]);
    given_.add_triangles(surface_.list.indices, 0);
    meter_.emplace(given_, context_);
    return {};
  }

  Result<Simplified> run(const SimplifyOptions& options) const {
    const auto meter = [&](const Reduced& reduced, double limit) {
      return error_of(reduced, limit);
    };
    TRILACE_TRY(const Reduction reduction,
                reduce(surface_, frame_, surface_.list.size(), options, meter, context_));
    Simplified result = reduction.reduced ? result_of(*reduction.reduced, options.keep_vertices)
                                          : unchanged_result(options.keep_vertices);
    result.error = reduction.error;
    return result;
  }

 private:
  Result<void> add_positions() {
    Scratch<std::uint8_t> is_used(positions_.size(), 0, context_);
    for (const std::uint32_t vertex : surface_.list.indices) is_used[vertex] = 1;
    std::optional<Bounds> bounds;
    for (std::size_t vertex = 0; vertex < positions_.size(); ++vertex) {
      if (is_used[vertex] == 0) continue;
      const Position position = widened(positions_[vertex]);
      if (!is_finite(position))
        return invalid_argument("the position of vertex " + std::to_string(vertex) +
                                " is not finite");
      bounds = including(bounds.value_or(Bounds{position, position}), position);
    }
    frame_ = Frame(bounds.value_or(Bounds{}));
    surface_.positions.resize(positions_.size());
    for (std::size_t vertex = 0; vertex < positions_.size(); ++vertex) {
      // Each unused vertex gets a place of its own, outside the frame.
      surface_.positions[vertex] = is_used[vertex] != 0
                                       ? frame_.to_frame(widened(positions_[vertex]))
                                       : Float4{1e9F, static_cast<float>(vertex), 0, 0};
    }
    return {};
  }

  double factor_of(const VertexAttribute& attribute) const {
    if (attribute.kind == Kind::normal) return normal_weight;
    if (attribute.kind == Kind::color) return color_weight;
    if (attribute.kind == Kind::offset) return frame_.scale();
    return uv_weight * length_per_uv(surface_.list, surface_.positions, [&](std::uint32_t vertex) {
             return value_of(attribute, vertex);
           });
  }

  void add_channels(std::span<const VertexAttribute> attributes) {
    Channels& channels = surface_.channels;
    for (const VertexAttribute& attribute : attributes) {
      channels.count += components_of(attribute);
      channels.lengths += is_length(attribute) ? components_of(attribute) : 0;
    }
    channels.values.resize(positions_.size() * channels.count);
    std::array<std::uint32_t, 2> next_channels{0, channels.lengths};
    for (const VertexAttribute& attribute : attributes) {
      std::uint32_t& first = next_channels[is_length(attribute) ? 0 : 1];
      const double factor = attribute.weight * factor_of(attribute);
      for (std::size_t vertex = 0; vertex < positions_.size(); ++vertex) {
        const Float4 value = value_of(attribute, vertex);
        for (std::uint32_t i = 0; i < components_of(attribute); ++i)
          channels.of(vertex)[first + i] = clamped_to_float(factor * value[i]);
      }
      first += components_of(attribute);
    }
  }

  std::array<float, 3> position_of(const Reduced::Vertex& vertex) const {
    if (!vertex.is_moved) return positions_[vertex.given];
    const std::array<float, 3> moved = to_floats(frame_.from_frame(vertex.position));
    return is_finite(widened(moved)) ? moved : positions_[vertex.given];
  }

  MeasuredError error_of(const Reduced& reduced, double limit) const {
    Shape shape(context_);
    shape.positions.reserve(reduced.vertices.size());
    for (const Reduced::Vertex& vertex : reduced.vertices)
      shape.positions.push_back(widened(position_of(vertex)));
    shape.add_triangles(reduced.indices, 0);
    const Measurement measured = meter_->measure(shape, limit);
    MeasuredError result{measured.error, measured.far_vertices[0]};
    for (const std::uint32_t vertex : measured.far_vertices[1])
      result.far_vertices.push_back(reduced.vertices[vertex].given);
    return result;
  }

  Simplified result_of(const Reduced& reduced, bool keeps_vertices) const {
    Simplified result;
    result.triangles.assign(reduced.triangles.begin(), reduced.triangles.end());
    result.indices.assign(reduced.indices.begin(), reduced.indices.end());
    if (keeps_vertices) {
      for (std::uint32_t& index : result.indices) index = reduced.vertices[index].given;
      return result;
    }
    result.positions.reserve(reduced.vertices.size());
    result.sources.reserve(reduced.vertices.size());
    for (const Reduced::Vertex& vertex : reduced.vertices) {
      result.positions.push_back(position_of(vertex));
      result.sources.push_back(vertex.source);
    }
    return result;
  }

  Simplified unchanged_result(bool keeps_vertices) const {
    Simplified result;
    result.indices.assign(surface_.list.indices.begin(), surface_.list.indices.end());
    result.triangles.resize(surface_.list.size());
    std::iota(result.triangles.begin(), result.triangles.end(), 0U);
    for (std::uint32_t vertex = 0; vertex < positions_.size() && !keeps_vertices; ++vertex) {
      result.positions.push_back(positions_[vertex]);
      result.sources.push_back({{vertex, vertex, vertex}});
    }
    return result;
  }

  PositionSpan positions_;
  const Context& context_;
  Frame frame_{Bounds{}};
  Surface surface_;
  Shape given_;
  std::optional<DistanceMeter> meter_;
};

}  // namespace
}  // namespace simplifier

Result<std::vector<Simplified>> simplify_levels(ConstIndexSpan indices, PositionSpan positions,
                                                std::span<const SimplifyGoal> goals,
                                                const SimplifyOptions& options,
                                                const SimplifyHints& hints,
                                                const Context& context) {
  WideIndices wide(indices, context);
  TRILACE_CHECK(check_positions(positions));
  TRILACE_TRY(const TriangleList list, check_list(wide.span(), positions.size()));
  TRILACE_CHECK(simplifier::check_hints(hints, list));
  std::vector<SimplifyOptions> levels(goals.size(), options);
  bool measures = options.measures_error;
  for (std::size_t i = 0; i < goals.size(); ++i) {
    levels[i].goal = goals[i];
    TRILACE_CHECK(simplifier::check_options(levels[i]));
    measures = measures || goals[i].max_error;
  }
  simplifier::SpanJob job(list, positions, context);
  TRILACE_CHECK(job.prepare(options, hints, measures));
  std::vector<Result<Simplified>> results(goals.size(), Simplified{});
  context.for_each(goals.size(), [&](std::size_t i) { results[i] = job.run(levels[i]); });
  std::vector<Simplified> chain;
  for (Result<Simplified>& result : results) {
    if (!result) return result.error();
    chain.push_back(*std::move(result));
  }
  return chain;
}

Result<Simplified> simplify(ConstIndexSpan indices, PositionSpan positions,
                            const SimplifyOptions& options, const SimplifyHints& hints,
                            const Context& context) {
  TRILACE_TRY(std::vector<Simplified> chain,
              simplify_levels(indices, positions, {&options.goal, 1}, options, hints, context));
  return std::move(chain[0]);
}

}  // namespace trilace
