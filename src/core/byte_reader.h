#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "trilace/result.h"

namespace trilace {

/// The number stored at `bytes`, which need not be aligned. Nothing is checked.
template <class T>
T load(const void* bytes, std::endian order = std::endian::little) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  if (order == std::endian::native) return value;
  auto reversed = std::bit_cast<std::array<std::byte, sizeof(T)>>(value);
  std::ranges::reverse(reversed);
  return std::bit_cast<T>(reversed);
}

/// The reverse of `load`.
template <class T>
void store(void* bytes, T value, std::endian order = std::endian::little) {
  std::memcpy(bytes, &value, sizeof(T));
  auto* first = static_cast<std::byte*>(bytes);
  if (order != std::endian::native) std::reverse(first, first + sizeof(T));
}

/// Reads little-endian data and checks every read. It borrows the name and the bytes.
/// `what` names the field for the error, which reads "name: byte N: cause".
class ByteReader {
 public:
  ByteReader(std::string_view name, std::span<const std::byte> bytes)
      : name_(name), bytes_(bytes) {}

  std::size_t offset() const { return offset_; }
  std::size_t remaining() const { return bytes_.size() - offset_; }

  Error error_at(std::size_t offset, std::string_view cause) const {
    return {ErrorKind::bad_input,
            std::string(name_) + ": byte " + std::to_string(offset) + ": " + std::string(cause)};
  }

  template <class T>
  Result<T> read(std::string_view what) {
    if (remaining() < sizeof(T)) {
      return error_at(offset_, "the file ends before the " + std::string(what));
    }
    offset_ += sizeof(T);
    return load<T>(bytes_.data() + offset_ - sizeof(T));
  }
  Result<std::uint32_t> read_u32(std::string_view what) { return read<std::uint32_t>(what); }

  /// The bytes of `count` records. Call it before allocating for a count that the file gave.
  Result<std::span<const std::byte>> read_records(std::uint64_t count, std::size_t record_size,
                                                  std::string_view what) {
    // By division, which cannot overflow.
    if (record_size != 0 && count > remaining() / record_size) {
      return error_at(offset_, std::to_string(count) + " " + std::string(what) +
                                   " are declared but only " + std::to_string(remaining()) +
                                   " bytes follow");
    }
    const auto records = bytes_.subspan(offset_, static_cast<std::size_t>(count) * record_size);
    offset_ += records.size();
    return records;
  }

 private:
  std::string_view name_;
  std::span<const std::byte> bytes_;
  std::size_t offset_ = 0;
};

}  // namespace trilace
