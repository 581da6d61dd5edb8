#include <cmath>
#include <set>

#include "core/vector_math.h"
#include "ps1/support.h"

namespace trilace::ps1::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Color = std::array<std::uint8_t, 3>;

/// Area, volume and the corners of the box, in the order of the table.
std::array<double, 8> measures_of(const Model& model) {
  std::vector<Transform> worlds;
  worlds.reserve(model.nodes.size());
  for (const Node& node : model.nodes) {
    worlds.push_back(node.parent == no_id ? node.rest : worlds.at(node.parent).after(node.rest));
  }
  if (model.triangles.empty()) return {};
  std::array<double, 8> measures{0, 0, 1e300, 1e300, 1e300, -1e300, -1e300, -1e300};
  for (const Triangle& triangle : model.triangles) {
    std::array<Vector, 3> points;
    for (std::size_t k = 0; k < 3; ++k) {
      const NodeVector& vertex = model.vertices[triangle.corners[k].vertex];
      points[k] = worlds[vertex.node].point(vertex.value);
      for (std::size_t i = 0; i < 3; ++i) {
        measures[2 + i] = std::min(measures[2 + i], points[k][i]);
        measures[5 + i] = std::max(measures[5 + i], points[k][i]);
      }
    }
    const Vector normal = cross(difference(points[1], points[0]), difference(points[2], points[0]));
    measures[0] += std::sqrt(dot(normal, normal)) / 2;
    measures[1] += dot(points[0], normal) / 6;
  }
  return measures;
}

/// Of 16-bit colours through the first CLUT, or of rows of RGB.
std::uint32_t crc_of(const Tim& tim) {
  std::array<std::uint32_t, 256> table;
  for (std::uint32_t i = 0; i < 256; ++i) {
    table[i] = i;
    for (int k = 0; k < 8; ++k) table[i] = table[i] >> 1 ^ (table[i] % 2 * 0xEDB88320);
  }
  std::uint32_t crc = 0xFFFFFFFF;
  const auto add = [&, steps = table.data()](unsigned byte) {
    crc = crc >> 8 ^ steps[(crc ^ byte) & 255];
  };
  const unsigned width = tim.pixels.width;
  const unsigned bits = std::min(tim.bits, 16U);
  const std::uint16_t* clut = bits < 16 ? tim.cluts->halfwords.data() : nullptr;
  unsigned column = 0;
  for (const unsigned cell : tim.pixels.halfwords) {
    for (unsigned shift = 0; shift < 16; shift += bits) {
      const unsigned color = bits < 16 ? clut[cell >> shift & ((1U << bits) - 1)] : cell;
      const unsigned row_bytes = tim.bits == 24 ? 2 * width / 3 * 3 : 2 * width;
      if (2 * column < row_bytes) add(color);
      if ((2 * column) + 1 < row_bytes) add(color >> 8);
    }
    column = (column + 1) % width;
  }
  return ~crc;
}

auto facts_of(const Model& model, const Triangle& triangle, std::size_t k) {
  const Corner& corner = triangle.corners[k];
  const Vector normal = corner.normal == no_id ? Vector{} : model.normals[corner.normal].value;
  return std::tuple(model.vertices[corner.vertex].value, normal, corner.uv, corner.color,
                    model.surfaces[triangle.surface], triangle.node);
}

/// One object, with four vertices and one normal.
Words tmd_with(std::uint32_t count, const Words& primitives) {
  return Words{0x41, 0, 1, 28, 4, 60, 1, 68, count, 0} +
         Words{0, 0, 10, 0, halves(0, 20), 0, halves(10, 20), 30, 0, halves(-4096, 0)} + primitives;
}

TEST(RealPs1Files, ModelsHaveTheExpectedMeasures) {
  SKIP_WITHOUT_REAL_FILES();
  const auto rows = table_of(real_files / "expected.tsv");
  ASSERT_GT(rows.size(), 100U);
  for (const auto& row : rows) {
    SCOPED_TRACE(row[0]);
    const Model model = model_of(real_files / row[0]);
    EXPECT_EQ(model.triangles.size(), std::stoul(row[1]));
    EXPECT_EQ(model.lines.size(), std::stoul(row[2]));
    EXPECT_EQ(model.strips, std::stoul(row[11]));
    // Its translations are too large for the sums to be exact.
    if (row[0].ends_with("PP_AIM.HMD")) continue;
    const auto measures = measures_of(model);
    for (std::size_t i = 0; i < measures.size(); ++i) {
      const double expected = std::stod(row[3 + i]);
      EXPECT_NEAR(measures[i], expected, 1e-3 + (1e-8 * std::abs(expected))) << i;
    }
  }
}

TEST(RealPs1Files, ImagesHaveTheExpectedPixels) {
  SKIP_WITHOUT_REAL_FILES();
  const auto rows = table_of(real_files / "images.tsv");
  ASSERT_GT(rows.size(), 100U);
  for (const auto& row : rows) {
    SCOPED_TRACE(row[0]);
    const auto tims = read_tims(bytes_of(real_files / row[0]), "file");
    ASSERT_TRUE(tims) << tims.error().message;
    EXPECT_EQ(tims->size(), row[0].ends_with("/PAT.TIM") ? 3U : 1U);
    const Tim& tim = tims->front();
    const Block& pixels = tim.pixels;
    EXPECT_THAT((std::array<unsigned, 5>{tim.bits, pixels.width * 16U / tim.bits, pixels.height,
                                         pixels.x, pixels.y}),
                ElementsAre(std::stoul(row[1]), std::stoul(row[2]), std::stoul(row[3]),
                            std::stoul(row[4]), std::stoul(row[5])));
    EXPECT_EQ(crc_of(tim), std::stoul(row[6], nullptr, 16));
  }
}

TEST(RealPs1Files, EveryEmbeddedImageIsRead) {
  SKIP_WITHOUT_REAL_FILES();
  EXPECT_EQ(model_of(real_files / "psxdev/basic/dice/DICE.HMD").images.size(), 6U);
  std::vector<unsigned> depths;
  for (const Tim& image : model_of(real_files / "psxdev/anim/cube0/CUBE0.HMD").images) {
    depths.push_back(image.bits);
  }
  EXPECT_THAT(depths, ElementsAre(4, 8, 16));
}

TEST(RealPs1Files, SoundOnesAreFoundWhole) {
  SKIP_WITHOUT_REAL_FILES();
  // These end in bytes that nothing in them refers to.
  const std::set<std::string> longer{"ARMOR.TIM",  "ZACK_01.TIM", "BOX5.TIM",
                                     "SWORD.TIM",  "PAT.TIM",     "TILE.HMD",
                                     "LINEAR.HMD", "SPHERE.HMD",  "BSPLINE.HMD"};
  for (const auto& row : table_of(real_files / "files.tsv")) {
    SCOPED_TRACE(row[0]);
    const fs::path path = real_files / row[0];
    Bytes bytes = bytes_of(path);
    if (row[0].starts_with("refused/")) {
      EXPECT_FALSE(probed(bytes, format_of(path)));
      EXPECT_THAT(error_of(read_model(bytes, format_of(path), "file")), HasSubstr("file: byte "));
      continue;
    }
    const std::size_t size = bytes.size();
    bytes.insert(bytes.end(), 100, std::byte{0x77});
    const auto extent = probed(bytes, format_of(path));
    ASSERT_TRUE(extent);
    EXPECT_LE(extent->length, size);
    EXPECT_TRUE(extent->length == size || longer.contains(path.filename()));
  }
}

TEST(Ps1Probe, FindsWhatWasPlantedAndNothingElse) {
  std::vector<std::vector<std::string>> expected;
  for (const auto& row : table_of(cases / "planted.tsv")) {
    if (row[0] == "container.dat") expected.emplace_back(row.begin() + 2, row.end());
  }
  const Bytes bytes = bytes_of(cases / "container.dat");
  std::vector<std::vector<std::string>> found;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    for (const Format format : {Format::tmd, Format::hmd, Format::tim, Format::pmd, Format::tod}) {
      const auto extent = probed(std::span(bytes).subspan(at), format);
      if (!extent) continue;
      found.push_back({std::to_string(at), std::to_string(extent->length),
                       std::string(name_of(format)), std::to_string(extent->triangles)});
    }
  }
  EXPECT_EQ(found.size(), 13U);
  EXPECT_EQ(found, expected);
}

TEST(Ps1Probe, GivesUpWhenItsEffortIsSpent) {
  const Bytes bytes = bytes_of(cases / "loose/mixed.tmd");
  std::uint64_t effort = 1000;
  ASSERT_TRUE(probe(bytes, Format::tmd, effort));
  effort = 1000 - effort - 1;
  EXPECT_GT(effort, 20U);
  EXPECT_FALSE(probe(bytes, Format::tmd, effort));
  EXPECT_EQ(effort, 0U);
}

TEST(HmdStrips, EveryVariantEqualsItsTwin) {
  int variants = 0;
  for (const auto& entry : fs::directory_iterator(cases / "strips")) {
    const std::string stem = entry.path().stem();
    if (stem.ends_with("-twin")) continue;
    SCOPED_TRACE(stem);
    ++variants;
    const Model strips = model_of(entry.path());
    const Model twin = model_of(cases / "strips" / (stem + "-twin.hmd"));
    EXPECT_EQ(strips.strips, 4U);
    EXPECT_EQ(twin.strips, 0U);
    ASSERT_EQ(strips.triangles.size(), twin.triangles.size());
    for (std::size_t i = 0; i < 3 * twin.triangles.size(); ++i) {
      ASSERT_EQ(facts_of(strips, strips.triangles[i / 3], i % 3),
                facts_of(twin, twin.triangles[i / 3], i % 3))
          << "corner " << i;
    }
  }
  EXPECT_EQ(variants, 22);
}

TEST(HmdStrips, OddTrianglesSwapWholeCorners) {
  // Unlit, Gouraud and textured. Each vertex has x, red and u equal to its number.
  const Words first{0, 1, 2, halves(0, 0x7800), halves(1, 10), halves(2, 0), halves(1, 2)};
  const Words repeat{1, 2, 3, halves(1, 0x7800), halves(2, 10), halves(3, 3)};
  const SmallHmd file{.areas = {Words{2} + first + repeat, {0, 0, 1, 0, 2, 0, 3, 0}},
                      .sections = {{0x0034005D, 1, 0}}};
  const Model model = model_of(bytes_of(file.words()), Format::hmd);
  std::vector<int> numbers;
  for (const Triangle& triangle : model.triangles) {
    for (const Corner& corner : triangle.corners) {
      numbers.push_back(corner.uv[0]);
      EXPECT_EQ(corner.color[0], corner.uv[0]);
      EXPECT_EQ(model.vertices[corner.vertex].value[0], corner.uv[0]);
    }
  }
  EXPECT_THAT(numbers, ElementsAre(0, 2, 1, 1, 2, 3));
  EXPECT_EQ(model.vertices.size(), 4U);
  EXPECT_THAT(model.surfaces, ElementsAre(Surface{true, false, true, true, 10, 0x7800, 0}));
}

TEST(Tmd, ReadsQuadsLinesAndSpritesAndCountsUnknownKinds) {
  const Words quad{0x28020405, 0x030201, halves(0, 0), halves(1, 2), 3};
  const Words unknown{0xA0000200, 7, 7};
  const Words line{0x52010304, 0x0000FF, 0x00FF00, halves(3, 1)};
  const Words sprite{0x64010305, halves(2, 10), halves(0x0504, 0x7800), halves(24, 12)};
  const Bytes bytes = bytes_of(tmd_with(5, quad + unknown + line + unknown + sprite));
  const Model model = model_of(bytes, Format::tmd);
  EXPECT_FALSE(probed(bytes, Format::tmd));
  EXPECT_THAT(model.warnings, ElementsAre("primitives of unknown kinds were left out: 2"));

  const auto place = [&](const Corner& corner) { return model.vertices[corner.vertex].value; };
  ASSERT_EQ(model.triangles.size(), 2U);
  const auto& [a, b, c] = model.triangles[1].corners;
  EXPECT_THAT((std::array{place(a), place(b), place(c)}),
              ElementsAre(Vector{10, 0, 0}, Vector{0, -20, 0}, Vector{10, -20, -30}));
  EXPECT_EQ(model.normals.at(c.normal).value, (Vector{0, 0, 1}));
  EXPECT_EQ(c.color, (Color{1, 2, 3}));
  ASSERT_EQ(model.lines.size(), 1U);
  EXPECT_EQ(model.lines[0].corners[1].color, (Color{0, 255, 0}));
  EXPECT_EQ(place(model.lines[0].corners[1]), (Vector{10, 0, 0}));
  ASSERT_EQ(model.sprites.size(), 1U);
  const Sprite& read = model.sprites[0];
  EXPECT_EQ(std::pair(int{read.width}, int{read.height}), std::pair(24, 12));
  EXPECT_THAT(read.corners[0].uv, ElementsAre(4, 5));
  EXPECT_EQ(read.corners[0].color, (Color{128, 128, 128}));
  EXPECT_THAT(model.surfaces, ElementsAre(Surface{.is_lit = true, .is_double_sided = true},
                                          Surface{.is_semi_transparent = true},
                                          Surface{.is_textured = true, .tsb = 10, .cba = 0x7800}));
}

TEST(Tmd, AddressesGiveTheSameAsOffsets) {
  const Model offsets = model_of(cases / "loose/mixed.tmd");
  ASSERT_FALSE(offsets.triangles.empty());
  EXPECT_EQ(measures_of(model_of(cases / "loose/mixed-fixp.tmd")), measures_of(offsets));
}

TEST(Tim, TrustsItsRectanglesAndReadsThoseThatFollow) {
  const Words odd{0x10, 0xABCD0002, 5, halves(1020, 3), halves(2, 1), halves(7, 9)};
  const Words clut_alone = Words{0x10, 8, 44, 0, halves(16, 1)} + Words(8, 1) + Words{12, 0, 0};
  const auto tims = read_tims(bytes_of(odd + clut_alone + Words{1, 2, 3}), "file");
  ASSERT_TRUE(tims);
  ASSERT_EQ(tims->size(), 2U);
  EXPECT_EQ((*tims)[0], (Tim{16, {1020, 3, 2, 1, {7, 9}}}));
  EXPECT_EQ((*tims)[1].pixels, Block{});
  EXPECT_EQ((*tims)[1].cluts->halfwords.size(), 16U);
}

TEST(Tim, ATinyOneIsReadButNotFound) {
  const auto square = [](std::uint32_t side) {
    return bytes_of(Words{0x10, 2, 12 + (2 * side * side), 0, side << 16 | side} +
                    Words(side * side / 2));
  };
  EXPECT_TRUE(read_tims(square(4), "file"));
  EXPECT_FALSE(probed(square(4), Format::tim));
  EXPECT_TRUE(probed(square(8), Format::tim));
}

TEST(Ps1Faults, HaveAPlaceAndACause) {
  const auto tmd_error = [](const Words& words) {
    return error_of(read_model(bytes_of(words), Format::tmd, "a.tmd"));
  };
  EXPECT_EQ(tmd_error(tmd_with(1, {0x20000304, 0, halves(0, 0), halves(1, 4)})),
            "a.tmd: byte 94: an index is past the object's vertices or normals");
  EXPECT_EQ(tmd_error({0x41, 0, 0xFFFFFFFF}),
            "a.tmd: byte 12: the table of objects runs past the end of the file");

  const SmallHmd file{.areas = {{0, halves(0, 1), 2}, Words(6)}, .sections = {{0x40048, 1, 0}}};
  const auto hmd_error = [&](std::uint32_t at, std::uint32_t word) {
    Words words = file.words();
    words[at] = word;
    return error_of(read_model(bytes_of(words), Format::hmd, "a.hmd"));
  };
  EXPECT_EQ(hmd_error(0, 0x50), "no error");
  EXPECT_THAT(hmd_error(file.primitive_at(), file.primitive_at()), HasSubstr("forms a loop"));
  EXPECT_THAT(hmd_error(SmallHmd::parent_at, 8), HasSubstr("its own ancestor"));
  EXPECT_THAT(hmd_error(SmallHmd::parent_at, 9), HasSubstr("no coordinate"));
  EXPECT_THAT(hmd_error(file.primitive_at() + 3, 0x1040048), HasSubstr("unfilled"));
}

TEST(Ps1Faults, SharedBytesCannotBlowUp) {
  // Objects that all have the same 1,000 lines.
  const auto file_with = [](std::uint32_t objects) {
    Words words{0x41, 0, objects};
    const Words object{28 * objects, 1, 0, 0, (28 * objects) + 8, 1000, 0};
    for (std::uint32_t i = 0; i < objects; ++i)
      words.insert(words.end(), object.begin(), object.end());
    words.resize(words.size() + 2);
    for (int i = 0; i < 1000; ++i) words.insert(words.end(), {0x40010203, 0, 0});
    return bytes_of(words);
  };
  EXPECT_EQ(model_of(file_with(20), Format::tmd).lines.size(), 20'000U);
  EXPECT_TRUE(probed(file_with(20), Format::tmd));
  Bytes bytes = file_with(600);
  EXPECT_THAT(error_of(read_model(bytes, Format::tmd, "file")), HasSubstr("used over and over"));
  // What follows a file does not count towards its size.
  bytes.resize(1 << 20);
  EXPECT_FALSE(probed(bytes, Format::tmd));
}

}  // namespace
}  // namespace trilace::ps1::testing
