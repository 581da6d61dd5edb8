#pragma once

#include <string_view>

namespace trilace::io {

/// What `escape_name` must keep out of a quoted value: the format has no escapes of its own.
inline constexpr std::string_view m_reserved = "\"{}";

}  // namespace trilace::io
