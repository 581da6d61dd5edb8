#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "trilace/mesh.h"
#include "trilace/quantization_error.h"
#include "trilace/result.h"
#include "trilace/transform.h"

namespace trilace {

/// Morph targets as a sparse matrix, with a row for each distinct way in which vertices move. A
/// vertex holds only the number of its row, so jobs weld and reorder it like any other.
struct MorphTargets {
  /// What one target adds to one attribute.
  struct Channel {
    std::uint32_t target = 0;
    /// Its name, semantic and stored type. It has no bytes.
    CustomAttribute attribute;
  };
  struct Delta {
    std::uint32_t channel = 0;
    std::array<float, 4> value = {};
  };

  std::vector<Channel> channels;
  /// Row r is `deltas[row_starts[r]]` up to `deltas[row_starts[r + 1]]`, by rising channel.
  std::vector<std::uint32_t> row_starts;
  std::vector<Delta> deltas;

  std::span<const Delta> row(std::uint32_t number) const {
    return std::span(deltas).subspan(row_starts[number],
                                     row_starts[number + 1] - row_starts[number]);
  }
};

/// A mesh's vertex arrays by number. Its custom attributes follow, from `first_custom_array` on.
enum VertexArray : std::uint8_t {
  position_array,
  normal_array,
  uv_array,
  color_array,
  first_custom_array,
};

/// One draw of the source file. Jobs may cut it into several parts, in several meshes.
struct Primitive {
  /// The `VertexArray`s that it reads. Empty, as is usual, if it reads all of its mesh's. Otherwise
  /// it shares only some with other primitives, and a custom attribute of its own may stand in for
  /// the positions, normals, UVs or colours.
  std::vector<std::uint32_t> arrays = {};
  /// How its file stores positions, to which a vertex that moves is rounded.
  ScalarType position_type = ScalarType::float32;
  bool has_normalized_positions = false;
  /// Simplifying has left nothing of it, so a glTF document loses it too.
  bool is_removed = false;
};

/// Geometry that nodes place any number of times. glTF calls it a mesh.
struct Prototype {
  std::string name;
  /// Its run of `Scene::primitives`.
  std::uint32_t first_primitive = 0;
  std::uint32_t primitive_count = 0;
  /// Of its morph targets; 0 for those past the end.
  std::vector<double> morph_weights = {};
};

/// Copies of a node's prototype, in the node's space. Each array is empty or has `count` items.
struct GpuInstances {
  std::size_t count = 0;
  std::vector<Vector> translations = {};
  std::vector<std::array<double, 4>> rotations = {};
  std::vector<Vector> scales = {};
};

struct Node {
  std::string name;
  /// To its parent's space.
  Transform transform = {};
  std::vector<std::uint32_t> children = {};
  std::uint32_t prototype = no_id;
  std::uint32_t skin = no_id;
  /// If false, neither it nor its descendants are drawn.
  bool is_visible = true;
  /// If not empty, in place of its prototype's.
  std::vector<double> morph_weights = {};
  std::shared_ptr<const GpuInstances> instances = {};
  /// Nodes that stand in for it at a distance, the most detailed first.
  std::vector<std::uint32_t> levels_of_detail = {};
};

struct Skin {
  struct Joint {
    std::uint32_t node = 0;
    Transform inverse_bind = {};
  };
  std::vector<Joint> joints;
};

/// An animation, in glTF's terms.
struct Clip {
  struct Track {
    /// `no_id` if `property` is a pointer into the document.
    std::uint32_t node = no_id;
    /// Such as "rotation".
    std::string property;
    std::string interpolation;
    /// Tracks may share them.
    std::shared_ptr<const std::vector<float>> times;
    std::shared_ptr<const std::vector<float>> values;
  };
  std::string name;
  std::vector<Track> tracks = {};
};

/// A kind of content that is passed over, such as "cameras".
struct Omission {
  std::string kind;
  std::size_t count = 1;
};

/// The file that a scene was read from: its path, its comments and, for glTF, its document.
struct SceneSource;

/// What a mesh file holds: each mesh once, and the nodes that place them.
///
/// A part names its primitive, a run of primitives is a prototype, and a node places a prototype.
/// So jobs may reorder `meshes`, and cut meshes and parts into several. A flat scene, such as an
/// OBJ file's, has neither nodes nor prototypes: each mesh is drawn once, where it is.
struct Scene {
  /// Each holds the primitives that share vertices. All share one list of materials.
  std::vector<Mesh> meshes;
  std::vector<Primitive> primitives = {};
  std::vector<Prototype> prototypes = {};
  /// They form trees.
  std::vector<Node> nodes = {};
  /// The root nodes of each of the file's scenes, those of the default scene first.
  std::vector<std::vector<std::uint32_t>> roots = {};
  std::vector<Skin> skins = {};
  std::vector<Clip> clips = {};
  /// What only `source` holds.
  std::vector<Omission> uninterpreted = {};
  /// Set if the file requires an extension that may change its geometry in a way that is not known.
  /// Such a scene can be written back as glTF, but not flattened.
  std::optional<Error> unknown_geometry = {};
  /// What a quantized glTF file states, or else what its types imply.
  std::optional<QuantizationError> quantization_error = {};

  /// Writing uses it to patch a glTF document, and to avoid overwriting the input's files.
  std::shared_ptr<const SceneSource> source = {};
  /// Of the file and its buffers.
  std::uintmax_t bytes = 0;
  /// What was passed over or is missing, each kind once, as "file: what".
  std::vector<std::string> warnings = {};
  /// The warnings that tell of content which the scene lacks, without the file's name.
  std::vector<std::string> passed_over = {};
  /// What must keep its order, and why.
  std::vector<std::string> kept_in_order = {};

  bool is_flat() const { return prototypes.empty() && nodes.empty(); }
};

/// Fails if a mesh fails `check_mesh`, a number is out of range, or the nodes do not form trees.
Result<void> check_scene(const Scene& scene);

}  // namespace trilace
