#pragma once

#include <array>

#include "render/placed_mesh.h"
#include "trilace/render.h"
#include "trilace/transform.h"

namespace trilace::render {

/// The camera of a picture, and the one that the page starts with. It is outside the mesh, sees
/// all of it, and looks at the front of a flat one.
class Camera {
 public:
  Camera(const PlacedMeshes& all, const RenderOptions& options);

  /// Frames the meshes anew, from the same direction.
  void refit(const PlacedMeshes& all);

  bool is_z_up() const { return is_z_up_; }
  /// A direction in view space: right, up, and towards the viewer.
  Vector turned(const Vector& direction) const;
  /// The reverse of that.
  Vector in_world(const Vector& direction) const;
  /// The length that covers a pixel there.
  double pixel_size(const Position& position) const;
  /// A position in view space, in units of the mesh's bounding radius.
  Vector seen(const Position& position) const;
  /// In pixels from the upper left corner.
  std::array<double, 2> projected(const Vector& point_seen) const;

 private:
  /// In a space where the mesh fills the unit sphere.
  Vector in_sphere(const Position& position) const;
  /// Returns half of each side, as a share of the longest.
  Vector enclose(const Bounds& bounds);
  void circle(double yaw, double pitch);
  void face_if_flat(const PlacedMeshes& all);
  void fit(const PlacedMeshes& all);

  double width_;
  double height_;
  double focal_pixels_;
  Position center_ = {};
  /// The radius is their product, which might overflow.
  double longest_half_ = 1;
  double radius_in_halves_ = 1;
  bool is_z_up_ = false;
  std::array<Vector, 3> axes_ = {};
  /// Along the axes.
  Vector eye_ = {};
};

}  // namespace trilace::render
