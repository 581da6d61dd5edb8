#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "formats/gltf/accessors.h"

namespace trilace::io::gltf {

/// Gives accessors new data in the views where their old data lay, so that no accessor or view
/// changes its number. Such a view is laid out afresh from the accessors that still use it,
/// interleaved as before, and so keeps no stale bytes.
class ViewEditor {
 public:
  /// `edited` starts as a copy of `original`.
  ViewEditor(const Model& original, Model& edited);

  struct NewData {
    /// The original accessor that `accessor` is, or is a copy of.
    std::size_t like = 0;
    std::size_t accessor = 0;
    /// Which of the meshes that a set was cut into. Only data of one mesh is interleaved.
    std::size_t cut = 0;
    AccessorType shape;
    /// They must last as long as the edited model.
    std::span<const std::byte> bytes;
    int target = vertex_target;
    /// In place of `bytes`, for an accessor whose base is all zeros. It need not last.
    const SparseElements* sparse = nullptr;
  };

  void replace(const NewData& data);
  /// Drops all of an accessor's data. The caller points it elsewhere after `finish`.
  void vacate(std::size_t accessor);
  /// Keeps the bytes for as long as the editor or the edited model.
  std::span<const std::byte> hold(std::vector<std::byte> bytes);
  void finish(Budget& budget);

 private:
  struct AccessorRange {
    std::size_t accessor = 0;
    Role role = Role::dense;
    std::size_t cut = 0;
    /// The old offset, and the size, stride and count at `data`.
    Run run;
    const void* data = nullptr;
    /// `data` lies in the original view, which the edited model may outlast.
    bool is_original = false;
  };

  void add_piece(const NewData& data, Role role, const AccessorType& shape,
                 std::span<const std::byte> bytes);
  void replace_sparse(const NewData& data, const SparseElements& sparse);
  void set_offset(const AccessorRange& range, std::size_t offset);
  FileContents without_copying(const AccessorRange& range) const;
  FileContents lay_out(std::span<const AccessorRange> ranges);
  void add_remaining_ranges(Budget& budget);

  const Model& original_;
  Model& edited_;
  std::vector<bool> is_replaced_;
  std::vector<bool> is_view_changed_;
  /// What the changed views are to hold.
  std::vector<AccessorRange> ranges_;
  /// Small runs of bytes lie together, in the first of these.
  std::shared_ptr<std::deque<std::vector<std::byte>>> held_;
};

}  // namespace trilace::io::gltf
