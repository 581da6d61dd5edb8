#include "cli/verb.h"

namespace trilace::cli {

Verb scan_verb() { return {"scan", "", {}, [](const Environment&) { return Result<Report>(Error{}); }}; }

}  // namespace trilace::cli
