#include "io/formats.h"
#include "io/mesh_builder.h"
#include "io/ply_attributes.h"
#include "io/ply_face_layout.h"
#include "io/ply_rows.h"
#include "io/ply_vertices.h"

namespace trilace::io {
namespace {

using Role = PlyFaceRole;

bool holds_triangles(const PlyElement& element) {
  return element.count != 0 && (element.name == "face" || element.name == "tristrips");
}

// These two read rows that are one valid triangle and nothing else, up to `most` of them, and
// return how many. The general code takes any other row, and words the errors.
std::size_t read_plain_triangles(PlyBinaryValues& values, const PlyProperty& list, std::size_t most,
                                 MeshBuilder& builder) {
  if (!values.is_little_endian() || list.count_type != ScalarType::uint8 ||
      (list.type != ScalarType::int32 && list.type != ScalarType::uint32)) {
    return 0;
  }
  constexpr std::size_t row_size = 13;
  constexpr std::size_t block_rows = 512;
  most = std::min({most, values.remaining() / row_size, block_rows});
  const std::size_t vertex_count = builder.vertex_count();
  std::array<std::uint32_t, 3 * block_rows> block;
  std::size_t rows = 0;
  for (Place row = values.place(); rows < most && *row == 3; ++rows, row += row_size) {
    const std::array corners{load<std::uint32_t>(row + 1), load<std::uint32_t>(row + 5),
                             load<std::uint32_t>(row + 9)};
    if (std::max({corners[0], corners[1], corners[2]}) >= vertex_count) break;
    std::ranges::copy(corners, &block[3 * rows]);
  }
  builder.indices().insert(builder.indices().end(), block.data(), block.data() + (3 * rows));
  values.skip(rows * row_size);
  return rows;
}

std::size_t read_plain_triangles(PlyTextValues& values, const PlyProperty& /*list*/,
                                 std::size_t most, MeshBuilder& builder) {
  return builder.read_counted_triangles(values.text(), most);
}

template <class Values>
class PlyReader {
 public:
  PlyReader(Source& source, const PlyHeader& header, const Values& values)
      : source_(source), header_(header), values_(values), builder_(source) {}

  Result<Mesh> read() {
    add_materials_and_groups();
    TRILACE_CHECK(read_elements());
    if constexpr (std::is_same_v<Values, PlyTextValues>) {
      // In text, numbers past the last row mean that a count is too low.
      if (is_digit(values_.text().peek())) {
        return values_.text().error("there are more rows than the header declares");
      }
    }
    source_.pass_over("bytes after the declared data", values_.remaining());
    Mesh& mesh = builder_.mesh();
    if (has_corner_uvs_) mesh.uvs.resize(builder_.vertex_count());
    if (has_face_colors_) mesh.colors.resize(builder_.vertex_count(), white);
    return builder_.finish();
  }

 private:
  // Faces need their vertices, so any that come first are passed and returned to.
  Result<void> read_elements() {
    std::vector<std::pair<const PlyElement*, Values>> waiting;
    for (const PlyElement& element : header_.elements) {
      splits_ = splits_ || (holds_triangles(element) && may_split(element));
    }
    for (const PlyElement& element : header_.elements) {
      if (element.name == "vertex" && element.count != 0) {
        if (builder_.vertex_count() != 0) {
          return source_.error_at(values_.place(), "there is a second vertex element");
        }
        TRILACE_CHECK(read_ply_vertices(values_, element, source_, builder_));
      } else if (!holds_triangles(element)) {
        source_.pass_over(fmt::format("rows of the element {}", excerpt(element.name)),
                          element.count);
        TRILACE_CHECK(skip_ply_element(values_, element, source_));
      } else if (builder_.vertex_count() == 0 || !waiting.empty()) {
        waiting.emplace_back(&element, values_);
        TRILACE_CHECK(skip_ply_element(values_, element, source_));
      } else {
        TRILACE_CHECK(read_faces(values_, element));
      }
    }
    for (auto& [element, values] : waiting) TRILACE_CHECK(read_faces(values, *element));
    return {};
  }

  static bool may_split(const PlyElement& element) {
    return std::ranges::any_of(element.properties, [](const PlyProperty& property) {
      return property.name == "texcoord" || ply_color_channel(property.name);
    });
  }

  void add_materials_and_groups() {
    Mesh& mesh = builder_.mesh();
    for (const auto& [number, name] : header_.material_names) {
      mesh.materials[material_of(number)].name = name;
    }
    std::int64_t number = 0;
    for (const std::string& file : header_.texture_files) {
      const std::uint32_t id = material_of(number++);
      mesh.materials[id].textures.push_back({.path = file, .folder = source_.folder().string()});
    }
    for (const auto& [index, group] : header_.groups) group_ids_[index] = builder_.group_id(group);
  }

  std::uint32_t material_of(std::int64_t number) {
    std::vector<Material>& materials = builder_.mesh().materials;
    const auto [entry, is_new] =
        material_ids_.try_emplace(number, static_cast<std::uint32_t>(materials.size()));
    if (is_new) materials.push_back({.name = fmt::format("material_{}", number)});
    return entry->second;
  }

  std::uint32_t group_of(std::int64_t number) {
    const auto [entry, is_new] = group_ids_.try_emplace(number);
    if (is_new) entry->second = builder_.group_id({"", fmt::format("group_{}", number)});
    return entry->second;
  }

  void select_part() {
    builder_.select(material_ < 0 ? no_id : material_of(material_),
                    group_ < 0 ? no_id : group_of(group_));
  }

  Result<void> read_faces(Values& values, const PlyElement& element) {
    const bool are_strips = element.name == "tristrips";
    const PlyFaceLayout layout = ply_face_layout(element, !builder_.mesh().colors.empty(), source_);
    if (!layout.has(Role::indices)) {
      return source_.error_at(values.place(), "faces have no list named vertex_indices");
    }
    const bool has_colors = layout.has(Role::red);
    has_face_colors_ = has_face_colors_ || has_colors;
    // Faces that do not name a texture have the first.
    material_ = header_.texture_files.empty() || layout.has(Role::material) ? -1 : 0;
    group_ = -1;
    select_part();
    if (!are_strips && builder_.indices().empty()) {
      reserve_to_fill(builder_.indices(), std::min(3 * element.count, values.remaining()));
    }

    const bool is_plain = !are_strips && !splits_ && element.properties.size() == 1;
    for (std::size_t row = 0; row < element.count;) {
      const std::size_t plain_rows = is_plain ? read_plain_triangles(values, element.properties[0],
                                                                     element.count - row, builder_)
                                              : 0;
      row += std::max<std::size_t>(plain_rows, 1);
      if (plain_rows != 0) continue;
      TRILACE_CHECK(read_row(values, element, layout, are_strips));
      if (splits_) split_corners(has_colors);
      if (are_strips) {
        builder_.add_strips(corners_);
      } else {
        builder_.add_face(corners_);
      }
    }
    return {};
  }

  Result<void> read_row(Values& values, const PlyElement& element, const PlyFaceLayout& layout,
                        bool are_strips) {
    const std::pair part_before(material_, group_);
    uvs_.clear();
    for (std::size_t i = 0; i < layout.roles.size(); ++i) {
      const PlyProperty& property = element.properties[i];
      TRILACE_TRY(const std::size_t length, read_ply_length(values, property, source_));
      if (layout.roles[i] == Role::indices) {
        TRILACE_CHECK(read_indices(values, property.type, length, are_strips));
      } else if (!read_property(values, property.type, layout.roles[i], length)) {
        return values.failure();
      }
    }
    if (!values.end_row()) return values.failure();
    if (std::pair(material_, group_) != part_before) select_part();
    return {};
  }

  Result<void> read_indices(Values& values, ScalarType type, std::size_t length, bool are_strips) {
    const std::size_t vertex_count = builder_.vertex_count();
    corners_.resize(length);
    for (std::uint32_t& corner : corners_) {
      if (are_strips) values.allow_line_break();
      const Place place = values.place();
      std::int64_t index = 0;
      if (!values.read(type, index)) return values.failure();
      const bool restarts = are_strips && (index == -1 || index == restart_index);
      if (static_cast<std::uint64_t>(index) >= vertex_count && !restarts) {
        return source_.error_at(place, out_of_range(index, vertex_count));
      }
      corner = static_cast<std::uint32_t>(index);
    }
    return {};
  }

  bool read_property(Values& values, ScalarType type, Role role, std::size_t length) {
    if (role == Role::material) return values.read(type, material_);
    if (role == Role::group) return values.read(type, group_);
    for (Decimal number; length != 0; --length) {
      if (!values.read(type, number)) return false;
      const auto value = static_cast<float>(number.value);
      if (role == Role::uvs) uvs_.push_back(value);
      if (role <= Role::alpha) {
        color_[static_cast<std::size_t>(role)] = value / ply_full_intensity(type);
      }
    }
    return true;
  }

  void split_corners(bool has_color) {
    const bool has_uvs = !uvs_.empty() && uvs_.size() == 2 * corners_.size();
    if (!has_uvs && !uvs_.empty()) source_.pass_over("texcoord lists of the wrong length");
    has_corner_uvs_ = has_corner_uvs_ || has_uvs;
    for (std::size_t i = 0; i < corners_.size(); ++i) {
      if (corners_[i] == restart_index) continue;
      CornerValues corner = builder_.values_of(corners_[i]);
      if (has_uvs) corner.uv = {uvs_[2 * i], uvs_[(2 * i) + 1]};
      if (has_color) corner.color = color_;
      corners_[i] = builder_.split(corners_[i], corner);
    }
  }

  Source& source_;
  const PlyHeader& header_;
  Values values_;
  MeshBuilder builder_;
  std::map<std::int64_t, std::uint32_t> material_ids_;
  std::map<std::int64_t, std::uint32_t> group_ids_;
  bool splits_ = false;
  bool has_corner_uvs_ = false;
  bool has_face_colors_ = false;

  // The row being read.
  std::vector<std::uint32_t> corners_;
  std::vector<float> uvs_;
  Color color_ = white;
  std::int64_t material_ = -1;
  std::int64_t group_ = -1;
};

}  // namespace

Result<Mesh> read_ply(Source& source) {
  TRILACE_TRY(const PlyHeader header, read_ply_header(source));
  if (!header.byte_order) {
    return PlyReader(source, header, PlyTextValues(source, header.body)).read();
  }
  return PlyReader(source, header, PlyBinaryValues(source, header.body, *header.byte_order)).read();
}

}  // namespace trilace::io
