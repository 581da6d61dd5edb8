#include "formats/gltf/write/view_editor.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "formats/gltf/meshopt.h"

namespace trilace::io::gltf {

ViewEditor::ViewEditor(const Model& original, Model& edited)
    : original_(original),
      edited_(edited),
      is_replaced_(original.root["accessors"].size()),
      is_view_changed_(original.views.size()),
      held_(std::make_shared<std::deque<std::vector<std::byte>>>(1)) {
  ranges_.reserve(is_replaced_.size());
}

std::span<const std::byte> ViewEditor::hold(std::vector<std::byte> bytes) {
  constexpr std::size_t block_size = 1 << 16;
  if (bytes.size() > block_size / 16) return held_->emplace_back(std::move(bytes));
  if (held_->front().capacity() - held_->front().size() < bytes.size()) {
    held_->emplace_front().reserve(block_size);
  }
  std::vector<std::byte>& block = held_->front();
  block.insert(block.end(), bytes.begin(), bytes.end());
  return std::span(block).last(bytes.size());
}

void ViewEditor::add_piece(const NewData& data, Role role, const AccessorType& shape,
                           std::span<const std::byte> bytes) {
  const Run old = *locate(original_, original_.root["accessors"].items()[data.like], role);
  const Run run{old.view, old.offset, shape.size(), shape.size(), bytes.size() / shape.size()};
  is_view_changed_[old.view] = true;
  ranges_.push_back({data.accessor, role, data.cut, run, bytes.data()});
}

// For an accessor whose base is all zeros.
void ViewEditor::replace_sparse(const NewData& data, const SparseElements& sparse) {
  const std::vector<std::uint32_t>& rows = sparse.indices;
  Json& accessor = edited_.root.edit("accessors", data.accessor);
  describe(accessor, sparse);
  if (rows.empty()) {
    accessor.erase("sparse");
    return;
  }
  Json& holder = holder_of(accessor, Role::sparse_indices);
  Elements indices = index_elements(rows, index_type_of(holder));
  holder.edit("componentType") = component_type_of(indices.shape.type);
  accessor.edit("sparse").edit("count") = rows.size();
  add_piece(data, Role::sparse_indices, indices.shape, hold(std::move(indices.bytes)));
  add_piece(data, Role::sparse_values, data.shape, hold(sparse.values.bytes));
}

void ViewEditor::vacate(std::size_t accessor) {
  is_replaced_[accessor] = true;
  for (const Role role : all_roles) {
    const auto run = locate(original_, original_.root["accessors"].items()[accessor], role);
    if (run) is_view_changed_[run->view] = true;
  }
}

void ViewEditor::replace(const NewData& data) {
  const Json& old = original_.root["accessors"].items()[data.like];
  if (data.accessor == data.like) vacate(data.like);
  const std::optional<Run> dense = locate(original_, old, Role::dense);
  const bool is_vertices = data.target == vertex_target;
  if (!dense && is_vertices) {
    replace_sparse(data,
                   data.sparse != nullptr ? *data.sparse : without_zeros(data.shape, data.bytes));
    return;
  }
  Json& accessor = edited_.root.edit("accessors", data.accessor);
  describe(accessor, data.shape, data.bytes);
  // A view needs a stride to hold several vertex accessors, and must have none to hold indices.
  const bool has_stride = dense && original_.views[dense->view].stride != 0;
  if (dense && (is_vertices ? has_stride || data.cut == 0 : !has_stride)) {
    accessor.erase("sparse");
    add_piece(data, Role::dense, data.shape, data.bytes);
  } else {
    store_in_new_view(edited_, data.accessor, {data.shape, {data.bytes.begin(), data.bytes.end()}},
                      data.target);
  }
}

void ViewEditor::set_offset(const AccessorRange& range, std::size_t offset) {
  Json& holder = holder_of(edited_.root.edit("accessors", range.accessor), range.role);
  if (offset != 0 || holder["byteOffset"]) holder.set("byteOffset", offset);
}

FileContents ViewEditor::without_copying(const AccessorRange& range) const {
  const std::string_view bytes(static_cast<const char*>(range.data),
                               range.run.count * range.run.size);
  if (range.is_original) return {bytes, original_.views[range.run.view].data.owner};
  return {bytes, held_};
}

// `ranges` are all those of one buffer view, in sorted order.
FileContents ViewEditor::lay_out(std::span<const AccessorRange> ranges) {
  const Run& first = ranges[0].run;
  const std::size_t view_stride = original_.views[first.view].stride;
  if (ranges.size() == 1 && first.stride == first.size &&
      (view_stride == 0 || view_stride == first.size)) {
    set_offset(ranges[0], 0);
    return without_copying(ranges[0]);
  }
  std::string bytes;
  std::map<std::tuple<const void*, std::size_t, std::size_t, std::size_t>, std::size_t> offsets;
  // The interleaved range that the next one may join.
  const AccessorRange* leader = nullptr;
  std::size_t rows_start = 0;
  std::size_t row_used = 0;
  for (const AccessorRange& range : ranges) {
    const Run& run = range.run;
    const auto [offset, is_new] =
        offsets.try_emplace({range.data, run.size, run.stride, run.count});
    if (is_new) {
      const bool is_strided = view_stride != 0 && range.role == Role::dense;
      const std::size_t stride = is_strided ? view_stride : run.size;
      std::size_t column = leader == nullptr ? 0 : run.offset - leader->run.offset;
      if (!is_strided || leader == nullptr || leader->cut != range.cut ||
          leader->run.count != run.count || column < row_used || column + run.size > stride) {
        leader = is_strided ? &range : nullptr;
        column = 0;
        rows_start = round_up(bytes.size(), 4);
        bytes.resize(rows_start + (run.count * stride));
      }
      row_used = column + run.size;
      offset->second = rows_start + column;
      for (std::size_t i = 0; i < run.count; ++i) {
        std::memcpy(&bytes[offset->second + (i * stride)],
                    static_cast<const char*>(range.data) + (i * run.stride), run.size);
      }
    }
    set_offset(range, offset->second);
  }
  return owned(std::move(bytes));
}

// Of the accessors that keep their data, in views that change.
void ViewEditor::add_remaining_ranges(Budget& budget) {
  std::set<std::tuple<const void*, std::size_t, std::size_t>> paid_for;
  for (std::size_t id = 0; id < is_replaced_.size(); ++id) {
    if (is_replaced_[id]) continue;
    const Json& accessor = original_.root["accessors"].items()[id];
    for (const Role role : all_roles) {
      const std::optional<Run> run = locate(original_, accessor, role);
      if (!run || !is_view_changed_[run->view]) continue;
      const char* const data = original_.views[run->view].data.bytes.data() + run->offset;
      // Accessors that overlap each get their own copy.
      if (paid_for.emplace(data, run->size, run->count).second) {
        budget.spend(accessor, run->count, run->stride);
      }
      ranges_.push_back({id, role, 0, *run, data, true});
    }
  }
}

void ViewEditor::finish(Budget& budget) {
  add_remaining_ranges(budget);
  std::ranges::sort(ranges_, {}, [](const AccessorRange& p) {
    return std::tuple(p.run.view, p.cut, p.run.offset, p.accessor, p.role);
  });
  auto end = ranges_.cbegin();
  for (std::size_t view = 0; view < is_view_changed_.size(); ++view) {
    if (!is_view_changed_[view]) continue;
    const auto start = end;
    while (end != ranges_.cend() && end->run.view == view) ++end;
    if (start == end) {
      edited_.empty_view(view);
      continue;
    }
    View& target = edited_.views[view];
    target.data = lay_out({start, end});
    remove_meshopt(edited_.root.edit("bufferViews", view), target);
  }
}

}  // namespace trilace::io::gltf
