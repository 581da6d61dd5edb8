#include "core/try.h"
#include "os/mapping.h"
#include "os/system.h"

namespace trilace::io {

std::error_code file_ends_too_soon() { return make_error_code(std::errc::no_message_available); }

Result<FileContents> read_to_end(std::size_t expected_size, const InputStream& stream) {
  const auto bytes = std::make_shared<std::string>(expected_size + (2 * file_padding), '\0');
  std::size_t size = file_padding;
  while (true) {
    TRILACE_TRY(const std::size_t count, stream(std::span(*bytes).subspan(size)));
    size += count;
    if (size < bytes->size()) break;
    bytes->resize(2 * size);
  }
  bytes->resize(size + file_padding);
  return FileContents{{bytes->data() + file_padding, size - file_padding}, bytes};
}

Result<InputStream> open_input_stream(Files& files, const std::filesystem::path& path,
                                      const std::string& name) {
  if (path == "-" || &files == &system_files()) return open_system_stream(path, name);
  TRILACE_TRY(FileContents rest, files.map(path));
  return InputStream([rest](std::span<char> to) mutable -> Result<std::size_t> {
    const std::size_t count = rest.bytes.copy(to.data(), to.size());
    rest.bytes.remove_prefix(count);
    TRILACE_CHECK(check_intact(rest));
    return count;
  });
}

}  // namespace trilace::io
