#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace trilace::scan {

enum class Codec : std::uint8_t { gzip, zlib, zstd };

std::string_view name_of(Codec codec);

/// By the first four bytes.
std::optional<Codec> codec_opened_by(const std::byte* bytes);

}  // namespace trilace::scan
