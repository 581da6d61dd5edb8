#include "cli/verb.h"

namespace trilace::cli {

Verb view_verb() {
  return {"view", "", {}, [](const Environment&) { return Result<Report>(Error{}); }};
}

}  // namespace trilace::cli
