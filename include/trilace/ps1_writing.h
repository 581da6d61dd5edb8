// Meshes as the bytes of PlayStation 1 files. Only what Sony's library can draw is written.

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "trilace/mesh.h"
#include "trilace/picture.h"
#include "trilace/ps1_options.h"
#include "trilace/ps1_reading.h"

namespace trilace::ps1 {

/// Decodes a texture's image. With nothing, its triangles are written without it.
using PictureSource = std::function<Result<std::optional<Picture>>(const TextureMap&)>;

struct EncodedMesh {
  std::string model;
  /// A TIM file for each of `figures.textures`.
  std::vector<std::string> tims;
  Ps1Figures figures;
  /// What the mesh has and the files do not, each kind once.
  std::vector<std::string> not_kept;
};

/// For `tmd` and `hmd`. Every triangle and its winding are kept, and none is added. Each named
/// group becomes an object, or several if 16-bit indices demand it.
///
/// Fails if the mesh fails `check_mesh`, a position overflows at the scale that was given, or the
/// textures are more than video memory holds at any size.
Result<EncodedMesh> encode_mesh(const Mesh& mesh, Format format, const PictureSource& pictures,
                                const Ps1Options& options = {});

/// How positions become whole numbers.
struct Placement {
  double scale = 1;
  /// What goes to the origin. It is zero unless the mesh is far from there for its size.
  Position centre = {};
  /// An HMD's coordinates move the mesh back, if 32 bits reach.
  bool is_moved_back = false;

  /// The whole numbers that are stored, on the mesh's axes.
  Position local(const Position& position) const;
  Position translation() const;
  /// Where a reader of the file finds the position.
  Position placed(const Position& position) const;
};

/// The placement that `encode_mesh` takes, or its error.
Result<Placement> place_mesh(const Mesh& mesh, Format format, const Ps1Options& options = {});

/// The mesh's triangles at their own positions, with the normals, UVs and colours that
/// `encode_mesh` would store, and materials that are named after how they are drawn. A mesh and
/// what is read from its file give the same.
Result<Mesh> surfaces_as_encoded(const Mesh& mesh, Format format, const PictureSource& pictures,
                                 const Ps1Options& options = {});

}  // namespace trilace::ps1
