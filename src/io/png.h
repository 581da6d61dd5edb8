#pragma once

#include <string>
#include <string_view>

#include "trilace/picture.h"
#include "trilace/result.h"

namespace trilace::io {

/// The picture has at least one pixel.
Result<std::string> encode_png(const Picture& picture);

/// `name` is for errors. A picture of over 2^26 pixels is refused before it is decoded.
Result<Picture> decode_png(std::string_view bytes, std::string_view name);

}  // namespace trilace::io
