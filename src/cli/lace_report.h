#pragma once

#include "cli/report.h"
#include "trilace/lace.h"

namespace trilace::cli {

/// What a .lace file holds, how precisely, and where its bytes go.
void add_lace_facts(const LaceContents& contents, Report& report);

}  // namespace trilace::cli
