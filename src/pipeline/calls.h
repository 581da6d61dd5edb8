// Each verb's options, bound to its function. They are defined in the verbs' own files.

#pragma once

#include "trilace/verbs.h"

namespace trilace::pipeline {

Call info_call();
Call convert_call();
Call optimize_call();
Call simplify_call();
Call strip_call();
Call verify_call();
Call pack_call();
Call raycast_call();
Call nearest_call();
Call overlap_call();
Call sweep_call();
Call scan_call();
Call view_call();

}  // namespace trilace::pipeline
