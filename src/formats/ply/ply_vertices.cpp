#include "formats/ply/ply_vertices.h"

#include "formats/ply/ply_attributes.h"
#include "formats/ply/ply_rows.h"

namespace trilace::io {
namespace {

constexpr std::size_t no_axis = 3;

// A property of the vertices. All but x, y and z are first read as custom attributes.
struct Column {
  const PlyProperty* property;
  std::size_t axis = no_axis;
  CustomAttribute attribute = {};
  /// False for a list whose length varies.
  bool is_regular = true;
};

Result<std::vector<Column>> find_columns(const PlyElement& element, const Source& source,
                                         SourcePointer place) {
  std::vector<Column> columns;
  columns.reserve(element.properties.size());
  for (const PlyProperty& property : element.properties) {
    columns.push_back({&property, no_axis, {property.name, property.type.scalar, 1, {}}});
  }
  constexpr std::array<std::string_view, 3> axis_names{"x", "y", "z"};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto column = std::ranges::find_if(columns, [&](const Column& candidate) {
      return is_keyword(candidate.property->name, axis_names[axis]) &&
             !candidate.property->count_type;
    });
    if (column == columns.end()) {
      return source.error_at(place, fmt::format("vertices have no property {}", axis_names[axis]));
    }
    column->axis = axis;
  }
  return columns;
}

bool starts_with_xyz(std::span<const Column> columns) {
  return columns[0].axis == 0 && columns[1].axis == 1 && columns[2].axis == 2;
}

// Rows of one size that start with three floats are read a column at a time.
void read_plain_rows(PlyBinaryValues& values, const PlyElement& element, std::span<Column> columns,
                     MeshBuilder& builder) {
  const auto is_float = [](const Column& c) { return c.property->type == ScalarType::float32; };
  const auto is_special = [](const Column& c) {
    return c.property->count_type || c.property->type.wide != PlyType::Wide::no;
  };
  const std::size_t stride = element.least_row_size();
  if (!values.is_little_endian() || !starts_with_xyz(columns) ||
      !std::ranges::all_of(columns.first(3), is_float) ||
      std::ranges::any_of(columns, is_special) || element.count > values.remaining() / stride) {
    return;
  }
  SourcePointer first = values.place();
  builder.add_float_positions<1>(first, element.count, stride);
  first += 3 * sizeof(float);
  for (Column& column : columns.subspan(3)) {
    with_scalar_type(column.attribute.type, [&]<class T>(T) {
      column.attribute.bytes.resize(element.count * sizeof(T));
      std::byte* to = column.attribute.bytes.data();
      for (std::size_t row = 0; row < element.count; ++row) {
        std::memcpy(to + (row * sizeof(T)), first + (row * stride), sizeof(T));
      }
      first += sizeof(T);
    });
  }
  values.skip(element.count * stride);
}

// Rows of "x y z" alone, up to the first that is not.
void read_plain_rows(PlyTextValues& values, const PlyElement& element, std::span<Column> columns,
                     MeshBuilder& builder) {
  if (columns.size() != 3 || !starts_with_xyz(columns)) return;
  TextCursor& text = values.text();
  for (std::size_t row = 0; row < element.count; ++row, text.next_line()) {
    const SourcePointer place = text.place();
    std::array<Decimal, 3> xyz;
    if (!text.read_all(xyz) || !text.at_line_end()) {
      text.move_to(place);
      return;
    }
    builder.add_position(xyz, place);
  }
}

template <class Values>
Result<void> read_attribute(Values& values, Column& column, std::size_t row, const Source& source) {
  CustomAttribute& attribute = column.attribute;
  TRILACE_TRY(const std::size_t length, read_ply_length(values, *column.property, source));
  if (row == 0) attribute.components = static_cast<std::uint32_t>(length);
  column.is_regular = column.is_regular && length == attribute.components && length != 0;
  if (!column.is_regular) return skip_ply_values(values, column.property->type, length);

  const std::size_t size = scalar_size(attribute.type);
  const std::size_t end = (row + 1) * length * size;
  if (attribute.bytes.size() < end) attribute.bytes.resize(2 * end);
  for (std::size_t at = end - (length * size); at < end; at += size) {
    if (!values.copy(column.property->type, &attribute.bytes[at])) return values.failure();
  }
  return {};
}

template <class Values>
Result<void> read_rows(Values& values, std::size_t count, std::span<Column> columns,
                       const Source& source, MeshBuilder& builder) {
  for (std::size_t row = builder.vertex_count(); row < count; ++row) {
    const SourcePointer place = values.place();
    std::array<Decimal, 3> xyz;
    for (Column& column : columns) {
      if (column.axis == no_axis) {
        TRILACE_CHECK(read_attribute(values, column, row, source));
      } else if (!values.read(column.property->type, xyz[column.axis])) {
        return values.failure();
      }
    }
    if (!values.end_row()) return values.failure();
    builder.add_position(xyz, place);
  }
  return {};
}

/// How many values of a column of 64-bit integers a double may have rounded.
std::size_t count_rounded(const Column& column) {
  if (column.property->type.wide == PlyType::Wide::no) return 0;
  const std::vector<std::byte>& bytes = column.attribute.bytes;
  std::size_t count = 0;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(double)) {
    if (std::abs(load<double>(&bytes[at])) >= 0x1p53) ++count;
  }
  return count;
}

}  // namespace

template <class Values>
Result<void> read_ply_vertices(Values& values, const PlyElement& element, Source& source,
                               MeshBuilder& builder) {
  TRILACE_TRY(std::vector<Column> columns, find_columns(element, source, values.place()));
  if (element.count > max_vertices) return too_large_a_mesh(source);
  reserve_to_fill(builder.mesh().positions, element.count);
  read_plain_rows(values, element, columns, builder);
  TRILACE_CHECK(read_rows(values, element.count, columns, source, builder));

  for (Column& column : columns) {
    if (!column.is_regular) {
      source.pass_over(
          fmt::format("vertex lists {} of uneven length", excerpt(column.attribute.name)),
          element.count);
    } else if (column.axis == no_axis) {
      column.attribute.bytes.resize(element.count * column.attribute.stride());
      source.pass_over("the last digits of integers past 2^53", count_rounded(column));
      builder.mesh().custom_attributes.push_back(std::move(column.attribute));
    }
  }
  promote_ply_attributes(builder.mesh());
  return {};
}

template Result<void> read_ply_vertices(PlyBinaryValues&, const PlyElement&, Source&, MeshBuilder&);
template Result<void> read_ply_vertices(PlyTextValues&, const PlyElement&, Source&, MeshBuilder&);

}  // namespace trilace::io
