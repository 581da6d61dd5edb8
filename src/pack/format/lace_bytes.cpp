#include "pack/format/lace_bytes.h"

#include "core/try.h"
#include "pack/codec/refinement.h"

namespace trilace::lace {
namespace {

constexpr std::string_view magic = "\x89LACE\r\n\x1A";
constexpr std::size_t section_entry_size = 16;
constexpr std::array<std::string_view, 3> known_tags{"HEAD", "DATA", "LIST"};

ByteSpan bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

}  // namespace

Bytes write_front(const Head& head, std::uint64_t data_size, ByteSpan catalog) {
  const Bytes head_bytes = write_head(head);
  const std::array<std::uint64_t, 3> sizes{head_bytes.size(), data_size, catalog.size()};
  // The data's blocks have checksums of their own.
  const std::array<std::uint32_t, 3> checksums{checksum_of(head_bytes), 0, checksum_of(catalog)};
  Bytes front;
  put_bytes(front, bytes_of(magic));
  put_fixed(front, static_cast<std::uint16_t>(head.version));
  put_fixed(front, static_cast<std::uint16_t>(sizes.size()));
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    put_bytes(front, bytes_of(known_tags[i]));
    put_fixed(front, checksums[i]);
    put_fixed(front, sizes[i]);
  }
  put_fixed(front, checksum_of(front));
  put_bytes(front, head_bytes);
  return front;
}

Bytes write_file(const Head& head, const Catalog& catalog, Bytes data) {
  const Bytes catalog_bytes = write_catalog(catalog);
  const Bytes front = write_front(head, data.size(), catalog_bytes);
  data.reserve(front.size() + data.size() + catalog_bytes.size());
  data.insert(data.begin(), front.begin(), front.end());
  put_bytes(data, catalog_bytes);
  return data;
}

Result<LaceBytes> LaceBytes::open(ByteSpan bytes, std::string name,
                                  std::shared_ptr<const void> owner,
                                  std::function<Result<void>()> check_bytes) {
  LaceBytes file;
  file.name_ = std::move(name);
  file.owner_ = std::move(owner);
  file.check_bytes_ = std::move(check_bytes);
  file.start_ = bytes.data();
  file.size_ = bytes.size();

  FieldReader in(bytes);
  if (!std::ranges::equal(in.bytes(magic.size()), bytes_of(magic))) {
    return file.error_at(bytes.data(), "this is not a .lace file");
  }
  const auto version = in.fixed<std::uint16_t>();
  if (in.is_good() && (version == 0 || version > newest_version)) {
    return file.error_at(&bytes[magic.size()], "the file is of version " + std::to_string(version) +
                                                   ", and this trilace reads versions 1 to " +
                                                   std::to_string(newest_version));
  }
  file.head_.version = version;
  const std::size_t count = in.fixed<std::uint16_t>();
  FieldReader entries(in.bytes(count * section_entry_size));
  const ByteSpan header = bytes.first(bytes.size() - in.rest().size());
  const auto checksum = in.fixed<std::uint32_t>();
  if (!in.is_good())
    return file.error_at(bytes.data() + bytes.size(), "the file ends inside its header");
  TRILACE_CHECK(file.matching(header, checksum, "the header"));
  TRILACE_CHECK(file.read_sections(entries, count, in.rest()));
  return file;
}

Result<void> LaceBytes::read_sections(FieldReader& header, std::size_t count, ByteSpan body) {
  std::array<std::optional<ByteSpan>, known_tags.size()> sections;
  std::array<std::uint32_t, known_tags.size()> checksums = {};
  for (; count > 0; --count) {
    const ByteSpan tag = header.bytes(4);
    const auto checksum = header.fixed<std::uint32_t>();
    const auto size = header.fixed<std::uint64_t>();
    if (size > body.size()) {
      return error_at(start_ + size_, "the file is cut short, by at least " +
                                          std::to_string(size - body.size()) + " bytes");
    }
    const std::string_view name(reinterpret_cast<const char*>(tag.data()), 4);
    const auto known =
        static_cast<std::size_t>(std::ranges::find(known_tags, name) - known_tags.begin());
    if (known < known_tags.size()) {
      sections[known] = body.first(static_cast<std::size_t>(size));
      checksums[known] = checksum;
    } else if ((tag[0] & std::byte{0x20}) == std::byte{0}) {
      return error_at(tag.data(), "the file needs a section that this trilace does not know: " +
                                      std::string(name));
    }
    body = body.subspan(static_cast<std::size_t>(size));
  }
  if (!sections[0] || !sections[1] || !sections[2]) return error_at(start_, "a section is missing");
  data_ = *sections[1];
  catalog_ = *sections[2];
  catalog_checksum_ = checksums[2];
  TRILACE_CHECK(matching(*sections[0], checksums[0], "the head"));
  const std::optional<Head> head = read_head(*sections[0], data_.size(), head_.version);
  if (!head) return error_at(sections[0]->data(), "the head makes no sense");
  head_ = *head;
  return {};
}

Error LaceBytes::error_at(const std::byte* where, const std::string& cause, ErrorKind kind) const {
  if (const Result<void> there = check_still_there(); !there) return there.error();
  Error error = ByteReader(name_, {}).error_at(static_cast<std::size_t>(where - start_), cause);
  error.kind = kind;
  return error;
}

Error LaceBytes::makes_no_sense(const BlockRef& ref, const char* what) const {
  return error_at(data_.data() + std::min<std::uint64_t>(ref.offset, data_.size()),
                  std::string(what) + " makes no sense");
}

Result<ByteSpan> LaceBytes::matching(ByteSpan bytes, std::uint32_t checksum,
                                     const char* what) const {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  checksum = checksum_of(bytes);
#endif
  if (checksum_of(bytes) == checksum) return bytes;
  return error_at(bytes.data(), std::string(what) + " is damaged: its checksum does not match");
}

Result<ByteSpan> LaceBytes::block(const BlockRef& ref, const char* what) const {
  if (ref.offset > data_.size() || ref.size > data_.size() - ref.offset)
    return makes_no_sense(ref, what);
  const ByteSpan bytes =
      data_.subspan(static_cast<std::size_t>(ref.offset), static_cast<std::size_t>(ref.size));
  if (bytes.empty()) return bytes;
  return matching(bytes, ref.checksum, what);
}

template <class Read>
auto LaceBytes::read(const BlockRef& ref, const char* what, Read&& read_block) const
    -> Result<typename decltype(read_block(ByteSpan()))::value_type> {
  TRILACE_TRY(const ByteSpan bytes, block(ref, what));
  auto value = read_block(bytes);
  if (!value) return makes_no_sense(ref, what);
  TRILACE_CHECK(check_still_there());
  return *std::move(value);
}

template <class T, class Read>
Result<T> LaceBytes::read_list(const Read& read_section) const {
  TRILACE_CHECK(matching(catalog_, catalog_checksum_, "the list of names and materials"));
  std::optional<T> value = read_section(catalog_);
  if (!value) return error_at(catalog_.data(), "the list of names and materials makes no sense");
  TRILACE_CHECK(check_still_there());
  return *std::move(value);
}

Result<Catalog> LaceBytes::catalog() const {
  return read_list<Catalog>([&](ByteSpan bytes) { return read_catalog(bytes, owner_); });
}

Result<LaceNames> LaceBytes::names() const { return read_list<LaceNames>(read_names); }

Result<std::vector<Link>> LaceBytes::directory(const Link& link) const {
  return read(link.block, "a directory",
              [&](ByteSpan bytes) { return read_directory(bytes, link); });
}

Result<MeshRecord> LaceBytes::mesh_record(const Link& link) const {
  return read(link.block, "a mesh's record", read_mesh_record);
}

Result<Shape> LaceBytes::shape(const BlockRef& ref) const {
  return read(ref, "a shape",
              [&](ByteSpan bytes) { return read_shape(bytes, ref, head_.version); });
}

Result<CustomBlock> LaceBytes::custom_block(const Shape& shape, std::size_t cells) const {
  if (shape.custom.size == 0) return CustomBlock{};
  return read(shape.custom, "a block of custom attributes",
              [&](ByteSpan bytes) { return read_custom_block(bytes, cells); });
}

Result<StoredCell> LaceBytes::cell(const Link& link, const Shape& shape,
                                   std::uint64_t first_triangle) const {
  TRILACE_TRY(CellBlock block, read(link.block, "a cell", [&](ByteSpan bytes) {
                return read_cell(bytes, link, shape, first_triangle);
              }));
  return StoredCell{link, std::move(block)};
}

Result<CellGeometry> LaceBytes::geometry(const StoredCell& cell, const Shape& shape,
                                         const Context& context) const {
  std::optional<CellGeometry> geometry = decode_geometry(
      cell.block.geometry, cell.link.box, static_cast<std::uint32_t>(cell.link.triangles), context);
  if (!geometry ||
      !decode_refinements(cell.block.refinements, {shape.grid.base, shape.significant_bits},
                          cell.link.box, *geometry, context)) {
    return makes_no_sense(cell.link.block, "a cell");
  }
  TRILACE_CHECK(check_still_there());
  return *std::move(geometry);
}

Result<Scratch<NumberedTriangle>> LaceBytes::numbered_triangles(const StoredCell& cell,
                                                                const Shape& shape,
                                                                const Context& context) const {
  std::vector<PaletteEntry> palette = cell.block.palette;
  const auto count = static_cast<std::uint32_t>(cell.link.triangles);
  TRILACE_TRY(const CellLabels labels,
              read(cell.block.labels, "a cell's label stream", [&](ByteSpan bytes) {
                return decode_labels(bytes, count, palette.size(), shape.has_source_ids, context);
              }));
  Scratch<NumberedTriangle> triangles(count, context);
  for (std::size_t t = 0; t < count; ++t) {
    PaletteEntry& entry = palette[labels.entries.empty() ? 0 : labels.entries[t]];
    triangles[t] = {shape.has_source_ids ? labels.sources[t] : corner_of(entry.first_triangle++, 0),
                    entry.label};
  }
  return triangles;
}

Result<CellAttributes> LaceBytes::attributes(const StoredCell& cell, const Shape& shape,
                                             const CellGeometry& geometry,
                                             const Context& context) const {
  TRILACE_TRY(const ByteSpan bytes, block(cell.block.attributes, "a cell's attribute stream"));
  CellAttributes decoded = decode_attributes(bytes, geometry, shape.bits, context);
  TRILACE_CHECK(check_still_there());
  return decoded;
}

Result<std::vector<CustomAttribute>> LaceBytes::custom_attributes(const CustomBlock& custom,
                                                                  std::size_t cell,
                                                                  const CellGeometry& geometry,
                                                                  const Context& context) const {
  if (custom.attributes.empty()) return custom.attributes;
  std::vector<CustomAttribute> decoded = decode_custom_attributes(
      custom.streams[cell], custom.attributes, geometry, custom.bits, context);
  TRILACE_CHECK(check_still_there());
  return decoded;
}

Result<void> LaceBytes::check_streams(const StoredCell& cell) const {
  TRILACE_CHECK(block(cell.block.labels, "a cell's label stream"));
  TRILACE_CHECK(block(cell.block.attributes, "a cell's attribute stream"));
  return {};
}

}  // namespace trilace::lace
