#include "io/formats.h"

namespace trilace::io {

Result<void> write_hmd(const Mesh&, const std::filesystem::path&, OutputSet&) { return Error{}; }
Result<void> write_tmd(const Mesh&, const std::filesystem::path&, OutputSet&) { return Error{}; }

}  // namespace trilace::io
