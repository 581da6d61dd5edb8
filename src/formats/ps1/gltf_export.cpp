#include "formats/ps1/gltf_export.h"

#include "formats/gltf/container.h"
#include "formats/gltf/write/building.h"
#include "formats/ps1/gltf_document.h"

namespace trilace::io {
namespace from_ps1 {
namespace {

void add_nodes(const ps1::Model& model, const ps1::display::Rig& rig, Json& root) {
  const ps1::Pose still;
  for (std::size_t i = 0; i < model.nodes.size(); ++i) {
    const ps1::Pose& pose = rig.poses[i];
    Json node = Json::object({{"name", model.nodes[i].name}});
    if (pose.translation != still.translation) {
      node.edit("translation") = Json::array_of(pose.translation);
    }
    if (pose.rotation != still.rotation) node.edit("rotation") = Json::array_of(pose.rotation);
    if (pose.scale != still.scale) node.edit("scale") = Json::array_of(pose.scale);
    root.edit("nodes").push(std::move(node));
    const std::uint32_t parent = model.nodes[i].parent;
    (parent == no_id ? root.edit("scenes", 0).edit("nodes")
                     : root.edit("nodes", parent).edit("children"))
        .push(i);
  }
}

}  // namespace

gltf::Model document_of(const ps1::Model& model, const ps1::display::Textures& textures,
                        const std::filesystem::path& name, SurfaceMaterials::Purpose purpose) {
  gltf::Model document = gltf::new_document();
  const ps1::display::Rig rig = or_throw(ps1::display::rig_of(model, name.string()));
  add_nodes(model, rig, document.root);
  const MorphedNodes morphed = add_meshes(model, rig, {model, textures, purpose}, name, document);
  add_animations(model.clips, morphed, name, document);
  return document;
}

}  // namespace from_ps1

Result<void> write_ps1_glb(const ps1::Model& model, const ps1::display::Textures& textures,
                           const std::filesystem::path& path, OutputSet& output) {
  return catch_errors(path, {}, [&] {
    gltf::Model document = from_ps1::document_of(model, textures, path);
    gltf::write_container(document, path, output);
  });
}

}  // namespace trilace::io
