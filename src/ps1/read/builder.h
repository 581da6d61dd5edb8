#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "ps1/read/input.h"
#include "trilace/ps1_model.h"

namespace trilace::ps1::decoding {

/// A vertex or normal in the file, and the node that transforms it. Corners with the same point
/// share an index.
struct Point {
  Offset at = 0;
  std::uint32_t node = 0;
  /// From an HMD's height field ("ground"), which stores only z.
  bool is_height = false;
  std::int64_t x = 0;
  std::int64_t y = 0;

  bool operator==(const Point&) const = default;
};

/// A decoded packet, with its corners in the stored order.
struct Packet {
  struct StoredCorner {
    Point vertex;
    Point normal;
    std::array<std::uint8_t, 2> uv = {};
    std::array<std::uint8_t, 3> color = {128, 128, 128};
  };

  std::array<StoredCorner, 4> corners;
  Surface surface;
  /// The node that draws it.
  std::uint32_t node = 0;
};

/// Builds a `Model` from the records that a `Walk` parses. Only vectors that are drawn are kept.
class Builder {
 public:
  /// The model's vertices or normals, deduplicated by their offset in the file.
  class Points {
   public:
    struct Hash {
      std::size_t operator()(const Point& point) const;
    };
    using Indices = std::unordered_map<Point, std::uint32_t, Hash>;

    Points(std::vector<NodeVector>& list, double unit) : list_(list), unit_(unit) {}
    std::uint32_t index_of(const Input& in, const Point& point);
    const Indices& indices() const { return indices_; }
    /// The fixed-point value of 1.0.
    double unit() const { return unit_; }

   private:
    std::vector<NodeVector>& list_;
    double unit_;
    Indices indices_;
  };

  Builder(const Input& in, Model& model)
      : in_(in), model_(model), vertices_(model.vertices, 1), normals_(model.normals, fixed_one) {}

  Model& model() { return model_; }
  const Points& vertices() const { return vertices_; }
  const Points& normals() const { return normals_; }

  /// Takes the packet's corners in this order.
  void add_triangle(const Packet& packet, const std::array<std::size_t, 3>& order);
  void add_line(const Packet& packet);
  void add_sprite(const Packet& packet, std::uint16_t width, std::uint16_t height,
                  const std::array<float, 4>& rectangle);
  /// Its number in the model, which gets each hash once.
  std::uint32_t named_texture(const NamedTexture& texture);

  /// Counts one skipped record for the warnings. `what` is in the plural.
  void pass_over(std::string_view what) { ++passed_over_[what]; }
  void write_warnings();

 private:
  template <std::size_t Corners>
  Primitive<Corners> primitive_of(const Packet& packet,
                                  const std::array<std::size_t, Corners>& order);

  const Input& in_;
  Model& model_;
  Points vertices_;
  Points normals_;
  std::map<Surface, std::uint32_t> surfaces_;
  std::map<std::pair<std::uint32_t, bool>, std::uint32_t> named_textures_;
  std::map<std::string_view, std::uint64_t> passed_over_;
};

/// The name of a TMD's or PMD's node.
inline std::string object_name(std::size_t index) { return "object_" + std::to_string(index); }

/// A rectangle's place and size at `at`, and its halfwords at `halfwords_at`.
Block read_block(const Input& in, Offset at, Offset halfwords_at);

}  // namespace trilace::ps1::decoding
