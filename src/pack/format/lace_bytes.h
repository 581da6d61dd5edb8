#pragma once

#include <functional>

#include "pack/codec/attributes.h"
#include "pack/codec/labels.h"
#include "pack/format/blocks.h"
#include "pack/format/catalog.h"

namespace trilace::lace {

inline constexpr std::uint32_t newest_version = 2;

/// All that comes before the data section. The catalog's bytes follow that.
Bytes write_front(const Head& head, std::uint64_t data_size, ByteSpan catalog);
/// Puts the header and the other sections round the data section.
Bytes write_file(const Head& head, const Catalog& catalog, Bytes data);

/// A cell, with what it takes to decode it.
struct StoredCell {
  Link link;
  CellBlock block;
};

struct NumberedTriangle {
  /// Its number in the mesh, with the unpacked corner that is stored first.
  Corner first_corner;
  std::uint32_t label;
};

/// The bytes of a file. Whatever it hands out has matched its checksum and is in range.
class LaceBytes {
 public:
  static Result<LaceBytes> open(ByteSpan bytes, std::string name,
                                std::shared_ptr<const void> owner = {},
                                std::function<Result<void>()> check_bytes = {});

  const Head& head() const { return head_; }
  ByteSpan data() const { return data_; }
  std::size_t size() const { return size_; }
  std::size_t catalog_size() const { return catalog_.size(); }

  Result<Catalog> catalog() const;
  Result<LaceNames> names() const;
  Result<std::vector<Link>> directory(const Link& link) const;
  Result<MeshRecord> mesh_record(const Link& link) const;
  Result<Shape> shape(const BlockRef& ref) const;
  Result<CustomBlock> custom_block(const Shape& shape, std::size_t cells) const;
  Result<StoredCell> cell(const Link& link, const Shape& shape, std::uint64_t first_triangle) const;

  Result<CellGeometry> geometry(const StoredCell& cell, const Shape& shape,
                                const Context& context) const;
  Result<Scratch<NumberedTriangle>> numbered_triangles(const StoredCell& cell, const Shape& shape,
                                                       const Context& context) const;
  Result<CellAttributes> attributes(const StoredCell& cell, const Shape& shape,
                                    const CellGeometry& geometry, const Context& context) const;
  /// With a value for each stored corner of the shape's cell number `cell`.
  Result<std::vector<CustomAttribute>> custom_attributes(const CustomBlock& custom,
                                                         std::size_t cell,
                                                         const CellGeometry& geometry,
                                                         const Context& context) const;
  /// Checks the label and attribute streams without decoding them.
  Result<void> check_streams(const StoredCell& cell) const;

  /// "name: byte N: cause".
  Error error_at(const std::byte* where, const std::string& cause,
                 ErrorKind kind = ErrorKind::bad_input) const;
  Error makes_no_sense(const BlockRef& ref, const char* what) const;

 private:
  Result<void> read_sections(FieldReader& header, std::size_t count, ByteSpan body);
  Result<ByteSpan> matching(ByteSpan bytes, std::uint32_t checksum, const char* what) const;
  /// Bytes that matched their checksum may have been lost before they were decoded.
  Result<void> check_still_there() const { return check_bytes_ ? check_bytes_() : Result<void>(); }
  Result<ByteSpan> block(const BlockRef& ref, const char* what) const;
  template <class Read>
  auto read(const BlockRef& ref, const char* what, Read&& read_block) const
      -> Result<typename decltype(read_block(ByteSpan()))::value_type>;
  template <class T, class Read>
  Result<T> read_list(const Read& read_section) const;

  std::string name_;
  std::shared_ptr<const void> owner_;
  std::function<Result<void>()> check_bytes_;
  const std::byte* start_ = nullptr;
  std::size_t size_ = 0;
  Head head_;
  ByteSpan data_;
  ByteSpan catalog_;
  std::uint32_t catalog_checksum_ = 0;
};

}  // namespace trilace::lace
