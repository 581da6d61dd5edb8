#include "io/formats.h"

namespace trilace::io {

Result<Mesh> read_hmd(Source&) { return Error{}; }
Result<Mesh> read_pmd(Source&) { return Error{}; }
Result<Mesh> read_tmd(Source&) { return Error{}; }

}  // namespace trilace::io
