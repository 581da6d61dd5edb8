#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "trilace/ps1_reading.h"

namespace trilace::ps1::testing {

namespace fs = std::filesystem;

inline const fs::path cases = TRILACE_CASES "/ps1";
inline const fs::path real_files = TRILACE_SAMPLES "/ps1/real";

#define SKIP_WITHOUT_REAL_FILES() \
  if (!fs::exists(real_files)) GTEST_SKIP() << "no third-party files in " << real_files

using Bytes = std::vector<std::byte>;
using Words = std::vector<std::uint32_t>;

inline Bytes bytes_of(const fs::path& path) {
  Bytes bytes(fs::file_size(path));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
  return bytes;
}

inline Bytes bytes_of(const Words& words) {
  Bytes bytes;
  for (const std::uint32_t word : words) {
    for (int shift = 0; shift < 32; shift += 8)
      bytes.push_back(static_cast<std::byte>(word >> shift));
  }
  return bytes;
}

constexpr std::uint32_t halves(int low, int high) {
  return static_cast<std::uint16_t>(low) | static_cast<std::uint32_t>(high) << 16;
}

inline Words operator+(Words a, const Words& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

inline std::uint32_t size_of(const Words& words) {
  return static_cast<std::uint32_t>(words.size());
}

inline Format format_of(const fs::path& path) {
  std::string name = path.string().substr(path.string().size() - 3);
  for (char& c : name) c = static_cast<char>(std::tolower(c));
  for (const Format format : {Format::tmd, Format::hmd, Format::tim, Format::pmd}) {
    if (name == name_of(format)) return format;
  }
  return Format::tod;
}

inline Model model_of(const Bytes& bytes, Format format) {
  auto model = read_model(bytes, format, "file");
  EXPECT_TRUE(model) << model.error().message;
  return model ? *std::move(model) : Model{};
}

inline Model model_of(const fs::path& path) { return model_of(bytes_of(path), format_of(path)); }

template <class T>
std::string error_of(const Result<T>& result) {
  return result ? "no error" : result.error().message;
}

inline std::optional<Extent> probed(std::span<const std::byte> bytes, Format format) {
  std::uint64_t effort = 1'000'000'000;
  return probe(bytes, format, effort);
}

/// Without its heading.
inline std::vector<std::vector<std::string>> table_of(const fs::path& path) {
  std::ifstream file(path);
  std::vector<std::vector<std::string>> rows;
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    std::istringstream cells(line);
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, '\t');) rows.back().push_back(cell);
  }
  return rows;
}

inline auto is_near(const Vector& expected, double tolerance) {
  return ::testing::Pointwise(::testing::DoubleNear(tolerance), expected);
}

/// An HMD with one root coordinate, one primitive header and one primitive, in block 1.
struct SmallHmd {
  static constexpr std::uint32_t coordinates_at = 7;
  static constexpr std::uint32_t parent_at = 27;

  /// The header's first words. It goes on with a pointer to each area, and one to the coordinates.
  Words numbers = {};
  std::vector<Words> areas = {};
  /// Each is a type, a count and a body.
  std::vector<Words> sections = {};

  std::uint32_t primitive_at() const {
    return 31 + size_of(numbers) + static_cast<std::uint32_t>(areas.size());
  }

  Words words() const {
    constexpr std::uint32_t pointer = 0x80000000;
    Words primitive{0xFFFFFFFF, 29, pointer | static_cast<std::uint32_t>(sections.size())};
    for (const Words& section : sections) {
      primitive =
          primitive + Words{section[0], pointer | section[1] << 16 | (size_of(section) - 1)};
      primitive.insert(primitive.end(), section.begin() + 2, section.end());
    }
    Words header = numbers;
    for (const Words& area : areas) {
      header.push_back(pointer | (primitive_at() + size_of(primitive)));
      primitive = primitive + area;
    }
    header.push_back(pointer | coordinates_at);
    return Words{0x50, 0, 28, 3, 0, primitive_at(), 0, 1, 0, 4096, 0, 4096, 0, 4096} + Words(14) +
           Words{1, size_of(header)} + header + primitive;
  }
};

}  // namespace trilace::ps1::testing
