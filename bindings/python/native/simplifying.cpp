#include "binding.h"
#include "trilace/simplify_scene.h"

namespace trilace::python {
namespace {

nb::tuple simplified(const Mesh& mesh, const SimplifyOptions& options, unsigned threads) {
  Scene scene{{mesh}};
  const SimplifyReport report =
      run(threads, [&](const Context& context) { return simplify_scene(scene, options, context); });
  const SurfaceError error = report.error.value_or(SurfaceError{});
  return nb::make_tuple(std::move(scene.meshes[0]), error.max, error.rms);
}

}  // namespace

void bind_simplifying(nb::module_& module) { module.def("simplify", simplified); }

}  // namespace trilace::python
