#include "scan/extraction/names.h"

#include <fmt/core.h>

#include "os/text.h"
#include "scan/findings.h"

namespace trilace::scan {
namespace {

constexpr std::size_t longest_part = 80;
constexpr std::size_t most_parts = 8;

bool is_ascii(char c) { return (c & 0x80) == 0; }

std::string safe_part(std::string_view part, bool keeps_dots) {
  std::size_t size = std::min(part.size(), longest_part);
  while (size > 1 && size < part.size() && (part[size] & 0xC0) == 0x80) --size;
  std::string safe(part.substr(0, size));
  const bool is_text = std::ranges::all_of(safe, is_ascii) || io::is_utf8(safe);
  for (char& c : safe) {
    const bool is_reserved =
        c < ' ' || c == '~' || c == '\x7F' || io::reserved_letters.find(c) != safe.npos;
    if (is_ascii(c) ? is_reserved || (c == '.' && !keeps_dots) : !is_text) c = '_';
  }
  if (safe.front() == '.' || safe.front() == '-') safe.front() = '_';
  if (safe.back() == ' ') safe.back() = '_';
  return io::is_device_name(safe) ? "_" + safe : safe;
}

std::vector<std::string_view> parts_of(std::string_view origin) {
  std::vector<std::string_view> parts;
  while (!origin.empty()) {
    const std::string_view part = origin.substr(0, origin.find_first_of("/\\"));
    if (!part.empty() && part != "." && part != "..") parts.push_back(part);
    origin.remove_prefix(std::min(origin.size(), part.size() + 1));
  }
  if (parts.empty()) parts.emplace_back("_");
  if (parts.size() > most_parts) parts.erase(parts.begin() + 1, parts.end() - (most_parts - 1));
  return parts;
}

/// Disks differ in what they take for the same letter, so all that are not ASCII count as one.
std::string folded(const std::filesystem::path& path) {
  std::string key;
  for (const char c : lower_case(path.string())) {
    if (is_ascii(c) || !key.ends_with('?')) key += is_ascii(c) ? c : '?';
  }
  return key;
}

}  // namespace

std::filesystem::path OutputNames::stem_for(std::string_view origin, std::uint64_t offset) {
  const std::vector<std::string_view> parts = parts_of(origin);
  std::filesystem::path path;
  for (const std::string_view part : std::span(parts).first(parts.size() - 1)) {
    path /= safe_part(part, false);
    path = folders_.try_emplace(lower_case(path.string()), path).first->second;
  }
  path /= fmt::format("{}_{:08}", safe_part(parts.back(), true), offset);
  if (const unsigned use = ++uses_[folded(path)]; use > 1) path += fmt::format("~{}", use);
  return path;
}

}  // namespace trilace::scan
