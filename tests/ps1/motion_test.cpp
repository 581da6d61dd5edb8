#include <cmath>
#include <map>
#include <numbers>

#include "core/vector_math.h"
#include "ps1/support.h"

namespace trilace::ps1::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// As a glTF player blends it.
Transform transform_at(const Track& track, double ticks) {
  const auto seconds = static_cast<float>(ticks / 60);
  const auto after = static_cast<std::size_t>(std::ranges::upper_bound(track.seconds, seconds) -
                                              track.seconds.begin());
  const std::size_t last = std::min(after, track.poses.size() - 1);
  const Pose& a = track.poses.at(after - 1);
  const Pose& b = track.poses[last];
  const double start = track.seconds[after - 1];
  const double u = last < after ? 0 : (seconds - start) / (track.seconds[last] - start);
  double cosine = 0;
  for (std::size_t i = 0; i < 4; ++i) cosine += a.rotation[i] * b.rotation[i];
  const double angle = std::max(1e-6, std::acos(std::min(1.0, std::abs(cosine))));
  std::array<double, 4> rotation;
  for (std::size_t i = 0; i < 4; ++i) {
    rotation[i] = (std::sin((1 - u) * angle) * a.rotation[i]) +
                  (std::copysign(std::sin(u * angle), cosine) * b.rotation[i]);
  }
  const auto mix = [&](const Vector& x, const Vector& y) {
    return sum(scaled(x, 1 - u), scaled(y, u));
  };
  return Transform::of_parts(mix(a.translation, b.translation), rotation, mix(a.scale, b.scale));
}

Transform world_at(const Model& model, std::size_t clip, std::uint32_t node, double ticks) {
  Transform world;
  for (; node != no_id; node = model.nodes[node].parent) {
    const auto& tracks = model.clips.at(clip).tracks;
    const auto track = std::ranges::find(tracks, node, &Track::node);
    world =
        (track == tracks.end() ? model.nodes[node].rest : transform_at(*track, ticks)).after(world);
  }
  return world;
}

std::uint32_t node_named(const Model& model, const std::string& name) {
  const auto node = std::ranges::find(model.nodes, name, &Node::name);
  EXPECT_NE(node, model.nodes.end()) << name;
  return node == model.nodes.end() ? 0 : static_cast<std::uint32_t>(node - model.nodes.begin());
}

/// Applies one of the console's three rotation matrices, on its axes.
Vector turned(Vector v, int axis, double turns) {
  const double c = std::cos(2 * std::numbers::pi * turns);
  const double s = std::sin(2 * std::numbers::pi * turns);
  const auto [x, y, z] = v;
  if (axis == 0) return {x, (c * y) - (s * z), (s * y) + (c * z)};
  if (axis == 1) return {(c * x) + (s * z), y, (c * z) - (s * x)};
  return {(c * x) - (s * y), (s * x) + (c * y), z};
}

Vector flipped(const Vector& v) { return {v[0], -v[1], -v[2]}; }

constexpr std::uint32_t key(std::uint32_t frames, std::uint32_t at, std::uint32_t type = 0) {
  return type << 24 | frames << 16 | at;
}
constexpr std::uint32_t jump(std::uint32_t to, std::uint32_t condition = 0, std::uint32_t id = 0) {
  return 0x80000000 | id << 23 | condition << 16 | to;
}
constexpr std::uint32_t stop = 0xC0800000;

Words track(const Words& starts, int speed = 16) {
  return Words{0x04000001, size_of(starts) << 16 | (6 + size_of(starts)),
               0,          halves(speed * 256, 0),
               0,          0} +
         starts;
}

Bytes animation(const Words& types, const Words& controls, const Words& keys,
                const std::vector<Words>& tracks = {track({0})}) {
  Words section{0x03000000, static_cast<std::uint32_t>(tracks.size())};
  for (const Words& one : tracks) section.insert(section.end(), one.begin(), one.end());
  const Words listed = Words{0x80000000 | size_of(types)} + types;
  return bytes_of(SmallHmd{{5}, {listed, controls, keys}, {section}}.words());
}

template <class... Parts>
Model animated(const Words& types, const Words& controls, const Words& keys, const Parts&... more) {
  return model_of(animation(types, controls, keys, {more...}), Format::hmd);
}

/// Of the one node, which keys of `along_x` move.
double x_at(const Model& model, double ticks, std::size_t clip = 0) {
  return world_at(model, clip, 0, ticks).origin[0];
}

Words along_x(const Words& places) {
  Words keys;
  for (const std::uint32_t x : places) keys.insert(keys.end(), {x, 0, 0});
  return keys;
}

TEST(HmdAnimation, LinearKeysStayAsTheyAre) {
  const Model model = animated({0x03000001}, {key(9, 0), key(30, 3), key(60, 6), stop},
                               {0, 0, 0, 30, 60, 90, 0, 0, 0}, track({0}));
  ASSERT_EQ(model.clips.size(), 1U);
  EXPECT_THAT(model.clips[0].tracks.at(0).seconds, ElementsAre(0, 0.5, 1.5));
  EXPECT_THAT(world_at(model, 0, 0, 10).origin, is_near({10, -20, -30}, 1e-4));
}

TEST(HmdAnimation, CurvesFollowTheirPolynomials) {
  const Model bezier = animated({0x03000002}, {key(0, 0), key(20, 9), stop},
                                along_x({100, 900, 300, 500, 7, 7}), track({0}));
  const Model spline = animated({0x03000003}, {key(0, 0), key(0, 3), key(0, 6), key(20, 9), stop},
                                along_x({100, 900, 300, 500}), track({0}));
  for (int tick = 0; tick <= 20; ++tick) {
    const double u = tick / 20.0;
    const double v = 1 - u;
    EXPECT_NEAR(x_at(bezier, tick),
                (100 * v * v * v) + (2700 * v * v * u) + (900 * v * u * u) + (500 * u * u * u),
                0.02);
    const auto inner = [](double t) { return (3 * t * t * t) - (6 * t * t) + 4; };
    EXPECT_NEAR(x_at(spline, tick),
                ((100 * v * v * v) + (900 * inner(u)) + (300 * inner(v)) + (500 * u * u * u)) / 6,
                0.02);
  }
}

TEST(HmdAnimation, EveryOrderMultipliesAsWritten) {
  const std::array<std::string, 6> orders{"XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"};
  const Vector angles{300, -700, 1500};
  for (std::uint32_t order = 0; order < 6; ++order) {
    // A short translation, a rotation and one scale.
    const Model model = animated(
        {0x03000919 | order << 12}, {key(0, 0), key(8, 4), stop},
        {0, 0, 0, 4096, halves(2, 4), halves(6, 300), halves(-700, 1500), 12288}, track({0}));
    Vector expected{20, 40, 60};
    for (const char axis : std::string(orders[order].rbegin(), orders[order].rend())) {
      expected = turned(expected, axis - 'X', angles[static_cast<std::size_t>(axis - 'X')] / 8192);
    }
    EXPECT_THAT(world_at(model, 0, 0, 4).point(flipped({10, 20, 30})),
                is_near(flipped(sum(expected, {1, 2, 3})), 0.02))
        << orders[order];
  }
}

TEST(HmdAnimation, FastSpinsKeepEveryTurn) {
  const Model model = animated({0x03000010}, {key(0, 0), key(2, 2), stop},
                               {0, 0, halves(0, 5 * 4096), 0}, track({0}));
  for (int step = 0; step <= 70; ++step) {
    EXPECT_THAT(world_at(model, 0, 0, step / 35.0).point({1, 0, 0}),
                is_near(flipped(turned({1, 0, 0}, 1, step / 14.0)), 1e-3));
  }
}

TEST(HmdAnimation, JumpsFollowTheStreamAndLoopsClose) {
  const Words controls{key(10, 0),     jump(4, 1, 2), key(10, 3), jump(0),       key(20, 6),
                       stop | 1 << 16, key(0, 3),     key(10, 0), stop | 2 << 16};
  const Model model =
      animated({0x03000001}, controls, along_x({0, 100, 400}), track({0, halves(0, 1)}));
  ASSERT_EQ(model.clips.size(), 2U);
  EXPECT_FLOAT_EQ(model.clips[0].tracks[0].seconds.back(), 20 / 60.0F);
  EXPECT_NEAR(x_at(model, 15), 50, 0.01);
  EXPECT_NEAR(x_at(model, 19.5, 1), 390, 0.01);
  EXPECT_NEAR(x_at(model, 20, 1), 100, 0.01);
  EXPECT_NEAR(x_at(model, 25, 1), 50, 0.01);
}

TEST(HmdAnimation, SpeedStretchesAndReverses) {
  const Words controls{key(0, 0), key(10, 3), stop};
  EXPECT_NEAR(x_at(animated({0x03000001}, controls, along_x({0, 100}), track({0}, 8)), 5), 25,
              0.01);
  EXPECT_NEAR(x_at(animated({0x03000001}, controls, along_x({0, 100}), track({0}, -32)), 1), 80,
              0.01);
}

TEST(HmdAnimation, TracksOfOneNodeMergeAndShortLoopsGoOn) {
  const Words controls{key(5, 0), key(5, 3), jump(0), key(0, 6, 1), key(40, 7, 1), stop};
  const Model model = animated({0x03000001, 0x03000900}, controls,
                               along_x({0, 100}) + Words{4096, 5 * 4096}, track({0}), track({3}));
  ASSERT_EQ(model.clips.at(0).tracks.size(), 1U);
  EXPECT_THAT(world_at(model, 0, 0, 32).point({0, 1, 0}), is_near({40, 4.2, 0}, 0.01));
}

TEST(HmdAnimation, EndlessOnesAreBounded) {
  EXPECT_THAT(animated({0x03000001}, {jump(0)}, {}, track({0})).clips, IsEmpty());
  const Model instant = animated({0x03000001}, {key(0, 0), jump(0)}, along_x({7}), track({0}));
  EXPECT_EQ(x_at(instant, 0), 7);
  const Model hours =
      animated({0x03000001}, Words(500, key(255, 0)) + Words{stop}, along_x({7}), track({0}, 1));
  EXPECT_THAT(hours.clips, IsEmpty());
  EXPECT_THAT(hours.warnings, ElementsAre(HasSubstr("clips past the limit")));
  EXPECT_THAT(
      error_of(read_model(animation({0x03000001}, {key(0, 9), stop}, {}), Format::hmd, "f")),
      HasSubstr("a key runs past the end"));
}

// The second of two weights turns and moves a joint, and one track writes both.
TEST(HmdAnimation, WeightsDriveJoints) {
  const Words joint{halves(0, 1), 2, 0, halves(1024, 3), 100, 0, 0, 0, 0, 0, 0, 0};
  const std::vector<Words> areas{
      {0x80000001, 0x03010130}, {key(0, 0), key(40, 2), stop}, {7, 0, 7, 8192}, {0, 0}, joint};
  Words section = Words{0x03000000, 1} + track({0});
  section[2] = 0x04000000;
  // A second primitive has the MIMe. Its header takes the place of spare pointers in the first's.
  SmallHmd both{{5}, areas, {section}};
  both.areas.resize(areas.size() + 6, {0});
  Words words = both.words();
  const std::uint32_t header = 36;
  const Words fields{5, words[42], words[34], 2, 0, words[35]};
  std::ranges::copy(fields, words.begin() + header);
  words[both.primitive_at()] = size_of(words);
  words = words + Words{0xFFFFFFFF, header, 0x80000001, 0x04010011, 0x80010002, 0};

  const Model model = model_of(bytes_of(words), Format::hmd);
  ASSERT_EQ(model.clips.at(0).name, "sequence_0");
  for (int tick = 0; tick <= 40; ++tick) {
    const double weight = tick / 20.0;
    EXPECT_THAT(
        world_at(model, 0, 0, tick).point({10, 0, 0}),
        is_near(flipped(sum(turned({10, 0, 0}, 2, weight / 4), {100 * weight, 0, 0})), 0.02));
  }
}

// Sony's tool made these MIMe files from a base and from the posed models that lie beside them.
TEST(RealPs1Files, JointMimeReachesThePosedModels) {
  SKIP_WITHOUT_REAL_FILES();
  const fs::path folder = real_files / "psxdev/mime";
  for (const std::string kind : {"AXES.HMD", "RPY.HMD"}) {
    for (const std::string posed : {"legs/LEFT0", "legs/RIGHT0", "legs/RIGHT1", "twister/BEND"}) {
      Model model = model_of((folder / posed).parent_path() / kind);
      const Model target = model_of(folder / (posed + ".HMD"));
      // Joint by joint, as the tool's rounding would add up along a chain.
      for (Node& node : model.nodes) node.parent = no_id;
      const auto reaches = [&](std::size_t clip) {
        for (std::uint32_t node = 0; node < target.nodes.size(); ++node) {
          const Vector miss = difference(world_at(model, clip, node, 60).point({100, 100, 100}),
                                         target.nodes[node].rest.point({100, 100, 100}));
          if (dot(miss, miss) > 0.25) return false;
        }
        return true;
      };
      int reaching = 0;
      for (std::size_t clip = 0; clip < model.clips.size(); ++clip)
        reaching += reaches(clip) ? 1 : 0;
      EXPECT_EQ(reaching, 1) << kind << " " << posed;
    }
  }
}

TEST(RealPs1Files, VertexMimeReachesTheMorphedModel) {
  SKIP_WITHOUT_REAL_FILES();
  Model model = model_of(real_files / "psxdev/mime/twister/AXES.HMD");
  const Model target = model_of(real_files / "psxdev/mime/twister/POPYE.HMD");
  ASSERT_EQ(model.morphs.size(), 1U);
  ASSERT_FALSE(model.morphs[0].vertices.empty());
  for (const auto& [index, by] : model.morphs[0].vertices) {
    model.vertices[index].value = sum(model.vertices[index].value, by);
  }
  EXPECT_TRUE(std::ranges::equal(model.vertices, target.vertices, {}, &NodeVector::value,
                                 &NodeVector::value));
}

TEST(RealPs1Files, AMorphThatABlockUndoesIsItsOwn) {
  SKIP_WITHOUT_REAL_FILES();
  const Model model = model_of(real_files / "psxdev/mime/twinp/TWINP.HMD");
  ASSERT_EQ(model.morphs.size(), 8U);
  for (std::size_t i = 0; i < 8; ++i) {
    EXPECT_FALSE(model.morphs[i].normals.empty());
    for (const auto& change : model.morphs[i].vertices) {
      ASSERT_EQ(model.vertices[change.index].node, i / 4);
    }
  }
}

Words packet(int object, int kind, int flags, const Words& data = {}) {
  return Words{halves(object, kind | flags << 4) | (1 + size_of(data)) << 24} + data;
}
Words shows(int object, std::uint32_t model) { return packet(object, 2, 0, {model}); }
Words child(int object, std::uint32_t parent) { return packet(object, 3, 0, {parent}); }
Words moved(int object, std::uint32_t x) { return packet(object, 1, 8, {x, 0, 0}); }

/// Frames by number, each two ticks long.
Bytes tod(const std::map<std::uint32_t, std::vector<Words>>& frames) {
  Words words{halves(0x50, 2), static_cast<std::uint32_t>(frames.size())};
  for (const auto& [number, packets] : frames) {
    Words body;
    for (const Words& one : packets) body.insert(body.end(), one.begin(), one.end());
    words = words +
            Words{static_cast<std::uint32_t>(packets.size()) << 16 | (2 + size_of(body)), number} +
            body;
  }
  return bytes_of(words);
}

class Tod : public ::testing::Test {
 protected:
  std::string add(const Bytes& bytes) { return error_of(add_motion(model, bytes, "a.tod", "a")); }
  /// Where the point (1, 0, 0) of a node is.
  Vector at(const std::string& name, double ticks, std::size_t clip = 0) {
    return world_at(model, clip, node_named(model, name), ticks).point({1, 0, 0});
  }
  bool is_hidden(const std::string& name, double ticks) {
    return world_at(model, 0, node_named(model, name), ticks).axes == Transform::Axes{};
  }

  Model model = model_of(cases / "loose/mixed.tmd");
};

TEST_F(Tod, ParentsAndChangesAddUp) {
  const Words change = packet(9, 1, 7, {0, 0, 45 * 4096, halves(8192, 8192), 8192});
  ASSERT_EQ(add(tod({{0, {shows(1, 2), child(1, 9), moved(1, 10), moved(9, 100)}},
                     {1, {change}},
                     {5, {change}}})),
            "no error");
  EXPECT_THAT(at("object_1", 0), is_near({111, 0, 0}, 1e-3));
  EXPECT_THAT(at("object_1", 8), is_near({100 + (22 / std::sqrt(2)), -22 / std::sqrt(2), 0}, 1e-3));
  EXPECT_THAT(at("object_1", 10), is_near({100, -44, 0}, 1e-3));
  EXPECT_TRUE(is_hidden("object_0", 0));
  for (std::uint32_t node = 0; node < model.nodes.size(); ++node) {
    EXPECT_TRUE(model.nodes[node].parent == no_id || model.nodes[node].parent < node);
    EXPECT_EQ(model.nodes[node].rest, Transform{});
  }
  EXPECT_EQ(model.nodes[model.triangles.back().node].name, "object_1");
}

TEST_F(Tod, MatricesMayMirrorAndBeFlat) {
  const Words mirror{halves(0, 4096), halves(0, 8192), 0, 0, 4096, 1, 2, 3};
  const Words flat{0, halves(0, 4096), 0, 0, 0, 0, 0, 0};
  ASSERT_EQ(add(tod({{0, {shows(1, 1), packet(1, 4, 0, mirror)}}, {1, {packet(1, 4, 0, flat)}}})),
            "no error");
  const std::uint32_t node = node_named(model, "object_0");
  EXPECT_THAT(world_at(model, 0, node, 0).point(flipped({10, 20, 30})),
              is_near(flipped({21, 22, 33}), 1e-6));
  EXPECT_THAT(world_at(model, 0, node, 2).point({10, 20, 30}), is_near({0, -10, 0}, 1e-6));
}

TEST_F(Tod, HidingSwappingAndRemovalAreSudden) {
  ASSERT_EQ(add(tod({{0, {shows(1, 1)}},
                     {1, {packet(1, 0, 0, {0x7FFFFFFF, 0x80000000})}},
                     {2, {packet(1, 0, 0, {0x7FFFFFFF, 0}), shows(1, 2)}},
                     {3, {packet(1, 8, 1), packet(1, 7, 0)}}})),
            "no error");
  EXPECT_THAT(at("object_0", 1.99), is_near({1, 0, 0}, 1e-6));
  EXPECT_TRUE(is_hidden("object_0", 2) && is_hidden("object_0", 5) && is_hidden("object_1", 3.99));
  EXPECT_THAT(at("object_1", 4), is_near({1, 0, 0}, 1e-6));
  EXPECT_TRUE(is_hidden("object_1", 6));
  EXPECT_THAT(model.warnings, ElementsAre(HasSubstr("cameras")));
}

TEST_F(Tod, ParentsMayChangeWithinAClipAndBetweenClips) {
  const std::vector<Words> opening{shows(1, 1), moved(1, 10), moved(2, 100), moved(3, 1000)};
  auto under = [&](std::uint32_t parent) {
    auto packets = opening;
    packets.push_back(child(1, parent));
    return packets;
  };
  ASSERT_EQ(add(tod({{0, under(2)}})), "no error");
  ASSERT_EQ(add(tod({{0, under(3)}})), "no error");
  ASSERT_EQ(add(tod({{0, under(2)}, {1, {child(1, 0)}}})), "no error");
  EXPECT_THAT((std::array{at("object_0", 0, 0)[0], at("object_0", 0, 1)[0], at("object_0", 0, 2)[0],
                          at("object_0", 2, 2)[0]}),
              ::testing::Pointwise(::testing::DoubleNear(1e-6), {111, 1011, 111, 11}));
}

TEST_F(Tod, AnObjectShownTwiceIsCopied) {
  const auto triangles_of = [&](const std::string& name) {
    return std::ranges::count(model.triangles, node_named(model, name), &Triangle::node);
  };
  ASSERT_EQ(add(tod({{0, {shows(1, 1), shows(2, 1), moved(2, 50)}}})), "no error");
  EXPECT_EQ(triangles_of("object_0_copy_1"), triangles_of("object_0"));
  EXPECT_THAT(at("object_0_copy_1", 0), is_near({51, 0, 0}, 1e-6));
}

TEST_F(Tod, AFaultChangesNothing) {
  EXPECT_EQ(add(tod({{0, {shows(1, 3)}}})),
            "a.tod: byte 20: it shows an object that the model lacks");
  EXPECT_THAT(add(tod({{0, {shows(1, 1), child(1, 2), child(2, 1)}}})), HasSubstr("own ancestor"));
  EXPECT_THAT(add(tod({{0, {shows(1, 1)}}, {1, {child(1, 1)}}})), HasSubstr("own ancestor"));
  std::vector<Words> growing(40, packet(1, 1, 5, {halves(32767, 32767), 32767}));
  EXPECT_THAT(add(tod({{0, growing}})), HasSubstr("beyond all bounds"));
  EXPECT_EQ(model.nodes.size(), 2U);
  EXPECT_THAT(model.clips, IsEmpty());
}

TEST(RealPs1Files, TodsShareOneSkeletonEvenIfTheyNameNoModels) {
  SKIP_WITHOUT_REAL_FILES();
  Model model = model_of(real_files / "netyaroze/demos/tod1/TE.TMD");
  for (const char* name : {"psxdev/data/tod/N_C.TOD", "netyaroze/demos/tod1/JAANKEN.TOD",
                           "psxdev/data/tod/APPEAR.TOD", "psxdev/data/tod/DISAPP.TOD"}) {
    ASSERT_EQ(error_of(add_motion(model, bytes_of(real_files / name), name, name)), "no error");
    EXPECT_EQ(model.clips.back().tracks.size(), 45U);
  }
  EXPECT_EQ(model.nodes.size(), 45U);
  EXPECT_EQ(model.nodes[model.nodes[node_named(model, "object_14")].parent].name, "joint_19");
}

}  // namespace
}  // namespace trilace::ps1::testing
