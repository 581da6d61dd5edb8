#include "os/text.h"

#include <utf8.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "core/byte_reader.h"

namespace trilace::io {
namespace {

std::optional<FileContents> from_utf16(std::string_view bytes) {
  if (bytes.size() % 2 != 0) return std::nullopt;
  const std::endian order = bytes[0] == '\xFF' ? std::endian::little : std::endian::big;
  std::u16string units;
  for (std::size_t at = 2; at < bytes.size(); at += 2) {
    units += static_cast<char16_t>(load<std::uint16_t>(&bytes[at], order));
  }
  try {
    return padded_contents(utf8::utf16to8(units));
  } catch (const utf8::exception&) {
    return std::nullopt;
  }
}

}  // namespace

bool is_marked_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

std::optional<FileContents> decode_text(FileContents file) {
  auto decoded = is_marked_utf16(file.bytes) ? from_utf16(file.bytes) : std::move(file);
  if (!decoded) return decoded;
  std::string_view& text = decoded->bytes;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  // The marks may stand on lines of their own.
  constexpr std::string_view padding{"\0\x1A\t\n\r ", 6};
  text =
      text.substr(0, text.find_first_of(padding.substr(0, 2), text.find_last_not_of(padding) + 1));
  return decoded;
}

bool is_utf8(std::string_view text) { return utf8::is_valid(text.begin(), text.end()); }

std::string to_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string converted;
  for (const char c : text) utf8::append(static_cast<unsigned char>(c), converted);
  return converted;
}

bool is_device_name(std::string_view part) {
  constexpr std::array devices{"con", "prn", "aux", "nul", "com0", "lpt0"};
  std::string name = lower_case(std::string(part.substr(0, part.find('.'))));
  if (name.size() == 4 && name[3] >= '0' && name[3] <= '9') name[3] = '0';
  return std::ranges::count(devices, name) > 0;
}

std::string path_text(std::string_view name) {
  if constexpr (!is_windows) return std::string(name);
  const std::size_t separators = std::min(name.find_first_not_of("/\\"), name.size());
  return to_utf8(name.substr(separators > 1 ? separators : 0));
}

}  // namespace trilace::io
