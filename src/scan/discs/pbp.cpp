#include "scan/discs/pbp.h"

#include <fmt/core.h>
#include <zlib.h>

#include <new>

#include "core/byte_reader.h"
#include "core/try.h"
#include "scan/discs/disc.h"

namespace trilace::scan {
namespace {

constexpr std::size_t pbp_block_size = std::size_t{16} * raw_size;
constexpr std::string_view pbp_disc_mark = "PSISOIMG0000";

Error pbp_failure(std::uint64_t at, std::string_view cause) {
  return {ErrorKind::bad_input, fmt::format("byte {}: the PBP file {}", at, cause)};
}

Result<std::string> pbp_bytes(const Data& file, std::uint64_t at, std::size_t count) {
  if (at + count > file.size()) return pbp_failure(at, "is cut short");
  return file.bytes_at(at, count);
}

/// The start of a table of discs or of blocks. Sony's own files have those tables encrypted.
Result<void> check_unencrypted(const Data& file, std::uint64_t at) {
  TRILACE_TRY(const std::string mark, pbp_bytes(file, at, 4));
  if (mark == std::string_view("\0PGD", 4)) return pbp_failure(at, "is encrypted");
  return {};
}

/// Whether `from` is a whole deflate stream that fits. What it leaves of `to` stays as it is.
bool inflate_bare(std::string& from, std::string& to) {
  z_stream stream{};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  stream.next_in = reinterpret_cast<Bytef*>(from.data());
  stream.avail_in = static_cast<uInt>(from.size());
  stream.next_out = reinterpret_cast<Bytef*>(to.data());
  stream.avail_out = static_cast<uInt>(to.size());
  const int status = inflate(&stream, Z_FINISH);
  inflateEnd(&stream);
  return status == Z_STREAM_END;
}

class PbpImage final : public Data {
 public:
  PbpImage(SharedData file, std::vector<Range> blocks)
      : file_(std::move(file)), blocks_(std::move(blocks)) {}

  std::uint64_t size() const override { return std::uint64_t{blocks_.size()} * pbp_block_size; }

  Result<void> read(std::uint64_t offset, std::span<std::byte> to) const override {
    while (!to.empty()) {
      TRILACE_TRY(const std::string block, load_block(blocks_[offset / pbp_block_size]));
      const auto rest = bytes_of(block).subspan(offset % pbp_block_size);
      const std::size_t count = std::min(rest.size(), to.size());
      std::copy_n(rest.data(), count, to.data());
      offset += count;
      to = to.subspan(count);
    }
    return {};
  }

 private:
  Result<std::string> load_block(const Range& range) const {
    TRILACE_TRY(std::string stored, pbp_bytes(*file_, range.start, range.size));
    if (stored.size() == pbp_block_size) return stored;
    std::string block(pbp_block_size, '\0');
    if (!inflate_bare(stored, block)) return pbp_failure(range.start, "has a damaged block");
    return block;
  }

  SharedData file_;
  std::vector<Range> blocks_;
};

Result<SharedData> pbp_image_at(const SharedData& file, std::uint64_t start) {
  constexpr std::size_t header_at = 0x400;
  constexpr std::size_t table_at = 0x4000;
  constexpr std::size_t blocks_at = 0x100000;
  constexpr std::size_t row_size = 32;
  TRILACE_TRY(const std::string mark, pbp_bytes(*file, start, pbp_disc_mark.size()));
  if (mark != pbp_disc_mark) return pbp_failure(start, "has no disc where its table says");
  TRILACE_CHECK(check_unencrypted(*file, start + header_at));
  TRILACE_TRY(const std::string table, pbp_bytes(*file, start + table_at, blocks_at - table_at));
  std::vector<Range> blocks;
  for (std::size_t row = 0; row < table.size(); row += row_size) {
    const auto size = load<std::uint16_t>(&table[row + 4]);
    if (size == 0) break;
    blocks.push_back({start + blocks_at + load<std::uint32_t>(&table[row]), size});
  }
  return SharedData(std::make_shared<PbpImage>(file, std::move(blocks)));
}

Result<std::vector<std::uint64_t>> pbp_disc_starts(const Data& file) {
  constexpr std::size_t last_section_at = 0x24;
  constexpr std::size_t disc_table_at = 0x200;
  constexpr std::size_t most_discs = 5;
  TRILACE_TRY(const std::string word, pbp_bytes(file, last_section_at, 4));
  const std::uint64_t section = load<std::uint32_t>(word.data());
  TRILACE_TRY(const std::string mark, file.bytes_at(section, pbp_disc_mark.size()));
  std::vector<std::uint64_t> starts;
  if (mark == pbp_disc_mark) starts.push_back(section);
  if (!mark.starts_with("PSTITLEIMG")) return starts;
  TRILACE_CHECK(check_unencrypted(file, section + disc_table_at));
  TRILACE_TRY(const std::string table, pbp_bytes(file, section + disc_table_at, 4 * most_discs));
  for (std::size_t row = 0; row < table.size(); row += 4) {
    const auto offset = load<std::uint32_t>(&table[row]);
    if (offset == 0) break;
    starts.push_back(section + offset);
  }
  return starts;
}

}  // namespace

Result<std::vector<SharedData>> pbp_images(const SharedData& file) {
  TRILACE_TRY(const std::vector<std::uint64_t> starts, pbp_disc_starts(*file));
  std::vector<SharedData> images(starts.size());
  for (std::size_t i = 0; i < starts.size(); ++i) {
    TRILACE_TRY(images[i], pbp_image_at(file, starts[i]));
  }
  return images;
}

}  // namespace trilace::scan
