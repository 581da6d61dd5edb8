#include <cmath>
#include <random>

#include "ps1/support.h"

namespace trilace::ps1::testing {
namespace {

template <class Primitives>
bool are_in_range(const Model& model, const Primitives& primitives) {
  for (const auto& primitive : primitives) {
    if (primitive.node >= model.nodes.size() || primitive.surface >= model.surfaces.size()) {
      return false;
    }
    const bool is_lit = model.surfaces[primitive.surface].is_lit;
    for (const Corner& corner : primitive.corners) {
      const bool has_its_normal =
          is_lit ? corner.normal < model.normals.size() : corner.normal == no_id;
      if (corner.vertex >= model.vertices.size() || !has_its_normal) return false;
    }
  }
  return true;
}

bool is_valid(const Model& model, const Track& track) {
  const auto is_sound = [](const Pose& pose) {
    double norm = 0;
    for (const double part : pose.rotation) norm += part * part;
    return std::abs(norm - 1) < 1e-6 && std::isfinite(pose.translation[0] + pose.scale[0]);
  };
  return track.node < model.nodes.size() && !track.seconds.empty() && track.seconds[0] >= 0 &&
         track.seconds.size() == track.poses.size() && std::ranges::all_of(track.poses, is_sound) &&
         std::ranges::adjacent_find(track.seconds, std::greater_equal()) == track.seconds.end();
}

bool is_valid(const Model& model) {
  bool valid = are_in_range(model, model.triangles) && are_in_range(model, model.lines) &&
               are_in_range(model, model.sprites);
  for (std::uint32_t i = 0; i < model.nodes.size(); ++i) {
    valid &= model.nodes[i].parent == no_id || model.nodes[i].parent < i;
  }
  for (const NodeVector& vertex : model.vertices) valid &= vertex.node < model.nodes.size();
  for (const NodeVector& normal : model.normals) valid &= normal.node < model.nodes.size();
  for (const Clip& clip : model.clips) {
    for (const Track& track : clip.tracks) valid &= is_valid(model, track);
    for (const WeightTrack& track : clip.weights) {
      valid &= track.morph < model.morphs.size() && track.seconds.size() == track.weights.size();
    }
  }
  for (const Morph& morph : model.morphs) {
    for (const auto& change : morph.vertices) valid &= change.index < model.vertices.size();
    for (const auto& change : morph.normals) valid &= change.index < model.normals.size();
  }
  return valid;
}

/// A TOD is added to a model of one object.
Result<Model> read_any(const Bytes& bytes, Format format) {
  Model model;
  if (format == Format::tim) {
    auto tims = read_tims(bytes, "file");
    if (!tims) return tims.error();
  } else if (format == Format::tod) {
    model.nodes.push_back({"object_0"});
    if (auto added = add_motion(model, bytes, "file", "clip"); !added) return added.error();
  } else {
    return read_model(bytes, format, "file");
  }
  return model;
}

void check(const Bytes& bytes, Format format) {
  const auto model = read_any(bytes, format);
  ASSERT_TRUE(model ? is_valid(*model) : model.error().message.starts_with("file: byte "));
  // Whether a TOD reads depends on its model too.
  const auto extent = probed(bytes, format);
  if (!extent || format == Format::tod) return;
  ASSERT_LE(extent->length, bytes.size());
  const auto found = extent->length == bytes.size()
                         ? model
                         : read_any(Bytes(bytes.data(), bytes.data() + extent->length), format);
  ASSERT_TRUE(found) << found.error().message;
  ASSERT_EQ(found->triangles.size(), extent->triangles);
}

void check_damage(const fs::path& path, int changes) {
  SCOPED_TRACE(path);
  const Bytes whole = bytes_of(path);
  const Format format = format_of(path);
  ASSERT_TRUE(read_any(whole, format));
  for (std::size_t size = 0; size < whole.size() && !::testing::Test::HasFailure(); ++size) {
    check(Bytes(whole.data(), whole.data() + size), format);
  }
  std::mt19937 random(1);
  for (int i = 0; i < changes && !::testing::Test::HasFailure(); ++i) {
    Bytes bytes = whole;
    for (int k = 0; k <= i % 3; ++k) {
      std::byte& byte = bytes[random() % bytes.size()];
      byte ^= static_cast<std::byte>(i % 2 == 0 ? random() : 1U << random() % 8);
    }
    check(bytes, format);
  }
}

TEST(Ps1Damage, GivesAnErrorOrAValidModel) {
  for (const char* name :
       {"loose/mixed-fixp.tmd", "loose/kinds.pmd", "loose/turn.tod", "loose/depth0.tim",
        "strips/0000021f.hmd", "strips/0000001a.hmd", "strips/00040158.hmd"}) {
    check_damage(cases / name, 300);
  }
}

TEST(RealPs1Files, DamageGivesAnErrorOrAValidModel) {
  SKIP_WITHOUT_REAL_FILES();
  for (const char* name : {"tuto/pyramid/PYRAMID6.HMD", "tuto/pyramid/JNTMIME.HMD",
                           "tuto/pyramid/VTXMIME.HMD", "scei/basic/GROUND.HMD"}) {
    check_damage(real_files / "psxdev" / name, 300);
  }
}

}  // namespace
}  // namespace trilace::ps1::testing
