// VDF and NDF files: differences for runs of a TMD's vertices or normals. Each is one morph target.
// Objects that share their vectors in the file morph together, as they do in the console's memory.

#include <map>

#include "core/vector_math.h"
#include "ps1/read/input.h"
#include "trilace/ps1_reading.h"

namespace trilace::ps1 {
namespace decoding {
namespace {

using Changes = std::vector<Morph::Change>;

bool read_differences(Input& in, const Model& model, bool are_normals,
                      std::vector<Changes>& differences) {
  constexpr Offset record_header_size = 12;
  constexpr std::uint32_t most_differences = 4096;
  std::multimap<Offset, std::uint32_t> by_offset;
  for (const NodeVector& vector : are_normals ? model.normals : model.vertices) {
    by_offset.emplace(vector.stored_at, static_cast<std::uint32_t>(by_offset.size()));
  }
  if (!in.claim(0, 4, "the header") || !in.need(in.u32(0) != 0, 0, "there are no differences") ||
      !in.need(in.u32(0) <= most_differences, 0, "there are over 4096 differences, the limit")) {
    return false;
  }
  Offset at = 4;
  const double unit = are_normals ? 1 / fixed_one : 1;
  while (differences.size() < in.u32(0)) {
    if (!in.claim(at, record_header_size, "a difference") ||
        !in.need(in.u32(at) < model.objects.size(), at, "the model has no such object")) {
      return false;
    }
    const StoredObject& object = model.objects[in.u32(at)];
    const StoredObject::List& list = are_normals ? object.normals : object.vertices;
    const Offset first = in.u32(at + 4);
    const Offset count = in.u32(at + 8);
    const Offset vectors = at + record_header_size;
    if (!in.need(first + count <= list.count, at + 4, "a difference runs past the object's end") ||
        !in.claim(vectors, vector_size * count, "a difference")) {
      return false;
    }
    Changes& changes = differences.emplace_back();
    const Offset start = list.at + (vector_size * first);
    for (auto entry = by_offset.lower_bound(start);
         entry != by_offset.end() && entry->first < start + (vector_size * count); ++entry) {
      if (!in.visit(at)) return false;
      if ((entry->first - start) % vector_size != 0) continue;
      const Vector by = in.triple<std::int16_t>(vectors + (entry->first - start));
      changes.push_back({entry->second, to_gltf_axes(scaled(by, unit))});
    }
    at = vectors + (vector_size * count);
  }
  return in.need(in.is_padding_from(at), at, "other data follows the last difference");
}

}  // namespace
}  // namespace decoding

Result<void> add_morphs(Model& model, std::span<const std::byte> bytes, Format format,
                        std::string_view name, std::string_view stem) {
  const bool are_normals = format == Format::ndf;
  decoding::Input in(bytes);
  std::vector<decoding::Changes> differences;
  if (!decoding::read_differences(in, model, are_normals, differences)) return in.error(name);
  // A VDF and an NDF of one stem are halves of the same morphs.
  std::map<std::string, std::size_t> numbers;
  for (std::size_t i = 0; i < model.morphs.size(); ++i) numbers[model.morphs[i].name] = i;
  for (std::size_t i = 0; i < differences.size(); ++i) {
    const auto [entry, is_new] =
        numbers.try_emplace(std::string(stem) + "_" + std::to_string(i), model.morphs.size());
    if (is_new) model.morphs.emplace_back().name = entry->first;
    Morph& morph = model.morphs[entry->second];
    (are_normals ? morph.normals : morph.vertices) = std::move(differences[i]);
  }
  return {};
}

}  // namespace trilace::ps1
