// The layout of binary STL.

#pragma once

#include <cstddef>

namespace trilace::io::stl {

inline constexpr std::size_t title_size = 80;
inline constexpr std::size_t header_size = title_size + 4;
inline constexpr std::size_t facet_size = 50;
inline constexpr std::size_t corners_offset = 12;

inline constexpr std::size_t color_offset = 48;
inline constexpr unsigned color_flag = 0x8000;
inline constexpr float color_top = 31;

}  // namespace trilace::io::stl
