#pragma once

#include "pack/format/lace_bytes.h"
#include "trilace/lace.h"

namespace trilace::lace {

Result<LaceCells> list_cells(const LaceBytes& file, const Context& context);

}  // namespace trilace::lace
