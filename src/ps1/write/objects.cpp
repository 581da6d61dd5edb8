#include "ps1/write/objects.h"

#include <map>

namespace trilace::ps1::writing {
namespace {

constexpr std::size_t most_vectors = 65536;
/// An HMD finds a section's packets by 24 bits of words, and a face takes at most 11.
constexpr std::size_t most_faces = std::size_t{1} << 20;

void fill_group(std::span<const Run* const> runs, std::vector<Object>& objects) {
  std::size_t faces = most_faces;
  for (const Run* run : runs) {
    const std::size_t count = run->faces.size();
    faces += count;
    if (faces > most_faces || objects.back().vertices.size() + count + 2 > most_vectors ||
        objects.back().normals.size() + (3 * count) > most_vectors) {
      objects.emplace_back();
      faces = count;
    }
    Object& object = objects.back();
    object.runs.push_back(*run);
    for (const Face& face : run->faces) {
      for (const FaceCorner& corner : face.corners) {
        object.vertices.add(corner.position);
        if (run->type.is_lit) object.normals.add(corner.normal);
      }
    }
  }
}

}  // namespace

std::vector<Object> fill_objects(std::span<const Run> runs) {
  std::map<std::uint32_t, std::vector<const Run*>> by_group;
  for (const Run& run : runs) by_group[run.faces.front().group].push_back(&run);
  std::vector<Object> objects(runs.empty() ? 1 : 0);
  for (const auto& group : by_group) fill_group(group.second, objects);
  return objects;
}

}  // namespace trilace::ps1::writing
