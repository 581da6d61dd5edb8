#include "formats/gltf/write/finishing.h"

#include "formats/gltf/container.h"
#include "formats/gltf/meshopt.h"
#include "formats/gltf/quantize/quantize.h"
#include "formats/gltf/read/draco.h"
#include "formats/gltf/read/vertex_sets.h"
#include "formats/gltf/stated_error.h"
#include "formats/gltf/write/identical_data.h"
#include "formats/gltf/write/patcher.h"
#include "formats/gltf/write/repacking.h"

namespace trilace::io::gltf {
namespace {

Budget budget_for(const Model& model, const Asset* source) {
  Budget budget = source != nullptr ? source->budget : Budget();
  for (const View& view : model.views) budget.add_file(view.data.bytes.size());
  return budget;
}

/// Replaces the model by what `work` gives for a document made of it.
template <class Work>
void remake(Model& model, const Asset* source, const Work& work) {
  Document document;
  Asset& asset = document.asset;
  asset.budget = budget_for(model, source);
  asset.model = std::exchange(model, {});
  // An error points into this document, which is gone by the time that a caller would explain it.
  or_throw(catch_errors(source != nullptr ? source->path : "", asset.model.root, [&] {
    decode_draco(asset);
    index_asset(asset);
    model = work(document);
  }));
}

/// The model may point into `scene` until its views are repacked. False if no value changed.
bool quantize(Model& model, const Asset* source, Compression compression, OutputSet& output,
              Scene& scene) {
  const GltfOptions& options = output.options().gltf;
  QuantizationError error;
  remake(model, source, [&](const Document& document) {
    return quantized(document.asset, *options.quantization, compression, options.context, error);
  });
  output.note(error);
  if (!read_stated_error(model.root)) {
    output.warn(
        "its buffer's extras are no object, so the errors that verify allows are not stated");
  }
  const bool is_changed = error != QuantizationError{};
  if (!options.on_quantized) return is_changed;
  remake(model, source, [&](Document& document) {
    Budget budget = document.asset.budget;
    // The sets know what blends, so jobs need no more of the materials.
    const std::vector<Material> materials(document.asset.model.root["materials"].size());
    read_vertex_sets(document, materials, budget, scene);
    keep_draco_in_order(document.asset, scene);
    or_throw(options.on_quantized(scene.meshes));
    return patched(document, scene, true);
  });
  return is_changed;
}

}  // namespace

Compression compression_for(const Asset* source, const GltfOptions& options) {
  return options.compression.value_or(source != nullptr ? compression_of(source->model)
                                                        : Compression::none);
}

void finish_model(Model& model, const Asset* source, OutputSet& output) {
  const GltfOptions& options = output.options().gltf;
  const Compression given = compression_for(source, {});
  const Compression compression = compression_for(source, options);
  Scene scene;
  const bool is_rounded =
      options.quantization && quantize(model, source, compression, output, scene);
  Budget budget = budget_for(model, source);
  if (options.quantization || compression != Compression::none) {
    // A file that is only rewritten must not grow.
    const bool is_asked = options.compression || options.quantization;
    repack_views(model, compression,
                 is_asked ? meshopt::Aim::least_gzipped : meshopt::Aim::least_stream, budget);
  } else {
    for (std::size_t i = 0; i < model.views.size() && given != Compression::none; ++i) {
      remove_meshopt(model.root.edit("bufferViews", i), model.views[i]);
    }
    share_identical_data(model, budget);
  }
  list_meshopt(model.root);
  if (!options.never_grows || given == Compression::none || options.compression || is_rounded)
    return;
  const Model& original = source->with_draco ? *source->with_draco : source->model;
  const std::size_t size = stored_size(model);
  if (const std::size_t old_size = stored_size(original); size > old_size) {
    model = original;
    output.note_growth_avoided(size - old_size);
  }
}

}  // namespace trilace::io::gltf
