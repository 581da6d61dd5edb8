// A `trilace_lace` as the arrays that a renderer takes.

#include <algorithm>
#include <cstring>
#include <vector>

#include "capi/laces.h"
#include "capi/order.h"
#include "trilace/color.h"
#include "trilace/order_meshes.h"

namespace trilace::c {
namespace {

Result<Mesh> drawable_mesh_of(const Lace& lace, const OrderOptions& options,
                              const Context& context) {
  std::vector<Mesh> meshes(1);
  TRILACE_TRY(meshes[0], lace.unpack(context));
  // Without groups, each material is one draw.
  for (Part& part : meshes[0].parts) part.group = no_id;
  meshes[0].custom_attributes.clear();
  TRILACE_CHECK(optimize_meshes(meshes, {.order = options}, {}, context));
  convert_colors(meshes[0], ColorSpace::linear);
  return std::move(meshes[0]);
}

Position origin_for(const Mesh& mesh, const Box& bounds) {
  Position origin = {};
  for (std::size_t k = 0; k < 3 && mesh.precision == Precision::float64; ++k) {
    if (bounds.min[k] > 0 || bounds.max[k] < 0) origin[k] = (bounds.min[k] + bounds.max[k]) / 2;
  }
  return origin;
}

/// Lays arrays of 32-bit numbers end to end.
class ArrayBlock {
 public:
  explicit ArrayBlock(std::size_t size) : start_(::operator new(size)) {}

  void* start() const { return start_; }

  /// Null for an empty array.
  template <class Number, class Item>
  const Number* add(const std::vector<Item>& items) {
    if (items.empty()) return nullptr;
    void* const to = static_cast<std::byte*>(start_) + used_;
    std::memcpy(to, items.data(), std::span(items).size_bytes());
    used_ += std::span(items).size_bytes();
    return static_cast<const Number*>(to);
  }

 private:
  void* start_;
  std::size_t used_ = 0;
};

Result<trilace_unpacked> arrays_of(const Mesh& mesh, const Position& origin) {
  std::vector<std::uint32_t> indices;
  std::vector<trilace_draw> draws;
  for (const Part& part : mesh.parts) {
    if (part.list.size() > UINT32_MAX - indices.size()) {
      return Error{ErrorKind::too_large, "the file has more indices than 32 bits count"};
    }
    draws.push_back({static_cast<std::uint32_t>(indices.size()),
                     static_cast<std::uint32_t>(part.list.size()), part.material});
    indices.insert(indices.end(), part.list.begin(), part.list.end());
  }
  std::vector<float> positions;
  positions.reserve(3 * mesh.positions.size());
  for (const Position& position : mesh.positions) {
    for (std::size_t k = 0; k < 3; ++k)
      positions.push_back(static_cast<float>(position[k] - origin[k]));
  }
  const auto size_of = [](const auto&... arrays) { return (std::span(arrays).size_bytes() + ...); };
  ArrayBlock block(size_of(indices, positions, mesh.normals, mesh.uvs, mesh.colors, draws));
  return trilace_unpacked{{origin[0], origin[1], origin[2]},
                          block.add<std::uint32_t>(indices),
                          indices.size(),
                          mesh.positions.size(),
                          block.add<float>(positions),
                          block.add<float>(mesh.normals),
                          block.add<float>(mesh.uvs),
                          block.add<float>(mesh.colors),
                          block.add<trilace_draw>(draws),
                          draws.size(),
                          block.start()};
}

}  // namespace
}  // namespace trilace::c

trilace_status trilace_unpack(const trilace_lace* lace, trilace_unpacked* unpacked,
                              const trilace_order_options* options, trilace_context* context) {
  using namespace trilace;
  const auto body = [&](const Context& running) -> Result<void> {
    TRILACE_CHECK(c::check_given(lace, unpacked));
    TRILACE_TRY(const OrderOptions order, c::order_options_of(options));
    TRILACE_TRY(const Mesh mesh, c::drawable_mesh_of(lace->lace, order, running));
    TRILACE_TRY(*unpacked, c::arrays_of(mesh, c::origin_for(mesh, lace->lace.bounds())));
    return {};
  };
  return c::call(context, std::cref(body));
}
