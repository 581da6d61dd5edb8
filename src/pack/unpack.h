#pragma once

#include "pack/format/lace_bytes.h"

namespace trilace::lace {

Result<Mesh> unpack(const LaceBytes& file, const Context& context);

}  // namespace trilace::lace
