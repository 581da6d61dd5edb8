// Stands in for pack/fast/adaptation.cpp, through which alone the fast tier is built. That keeps
// the builder's code out of query.wasm.

#include <cstdint>

#include "core/try.h"
#include "pack/fast/adaptation.h"
#include "pack/query/region_search.h"

namespace trilace::lace {
namespace {

/// Decodes the cells that reach into a box, and their labels.
class DecodingSearch final : public RegionSearch {
 public:
  DecodingSearch(const Lace& lace, const Box& region) : RegionSearch(lace, region, 0) {}

 private:
  bool test(const TrianglePositions& /*corners*/) override {
    FoundTriangle found;
    accepts(found);
    return true;
  }
};

}  // namespace

Adaptation::Adaptation(World& world, bool /*is_on*/)
    : world_(world), is_on_(false), root_({}, 0, 0) {}

Adaptation::~Adaptation() = default;

std::uint64_t Adaptation::work_of_this_thread() { return 0; }

void Adaptation::charge(const Position& /*where*/, std::uint64_t /*work*/) {}

void Adaptation::anticipate(double /*work*/, const Context& /*context*/) {}

Result<Preloaded> preload(const Lace& lace, const Box& box, const Context& /*context*/) {
  TRILACE_CHECK(DecodingSearch(lace, box).run());
  const CellCache& cache = world_of(lace).cache;
  if (!cache.has_budget()) return Preloaded{};
  // The cells fit in the budget if a second search finds them all there.
  const std::uint64_t decoded = cache.use().cells_decoded;
  TRILACE_CHECK(DecodingSearch(lace, box).run());
  return Preloaded{cache.use().cells_decoded == decoded};
}

}  // namespace trilace::lace
