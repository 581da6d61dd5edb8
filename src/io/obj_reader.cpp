#include <fmt/core.h>

#include <algorithm>

#include "core/try.h"
#include "io/formats.h"
#include "io/mesh_builder.h"
#include "io/mtl_file.h"
#include "io/names.h"
#include "io/obj.h"

namespace trilace::io {
namespace {

// Which `vt` and `vn` a corner names.
struct CornerKey {
  std::uint32_t uv = no_id;
  std::uint32_t normal = no_id;
};

// Faces may name what comes later in the file, so the highest such index is checked at the end.
struct IndexKind {
  std::string_view plural;
  std::int64_t highest_ahead = 0;
  Place place = nullptr;
};

bool is_identifier(std::string_view word) {
  const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  // "v1" and "f2" are data that has lost a space.
  return !word.empty() && is_letter(word[0]) && (word.size() == 1 || !is_digit(word[1])) &&
         std::ranges::all_of(word, [&](char c) { return is_letter(c) || is_digit(c) || c == '_'; });
}

std::string_view kind_without_triangles(std::string_view keyword) {
  if (is_keyword(keyword, "l")) return "lines";
  if (is_keyword(keyword, "p")) return "points";
  for (const std::string_view free_form :
       {"vp", "cstype", "deg", "bmat", "step", "curv", "curv2", "surf", "parm", "trim", "hole",
        "scrv", "sp", "end", "con"}) {
    if (keyword == free_form) return "statements of free-form curves and surfaces";
  }
  return {};
}

class ObjReader {
 public:
  ObjReader(Source& source, std::string_view text)
      : source_(source), text_(source, text, /*joins_lines=*/true), builder_(source) {
    // Guesses that are a little high for ordinary files. Untouched memory costs nothing.
    builder_.mesh().positions.reserve(text.size() / 56);
    builder_.indices().reserve(text.size() / 8);
  }

  Result<Mesh> read() {
    text_.skip_empty_lines();
    const TextCursor first_line = text_;
    for (; !text_.at_end(); text_.next_line()) {
      // Nearly every line is one of these two.
      const Place start = text_.place();
      if (start[0] == 'v' && start[1] == ' ') {
        text_.move_to(start + 2);
        TRILACE_CHECK(read_vertex());
      } else if (start[0] == 'f' && start[1] == ' ') {
        if (read_plain_triangles()) continue;
        text_.move_to(start + 2);
        TRILACE_CHECK(read_face());
      } else {
        TRILACE_CHECK(read_statement());
      }
    }
    if (met_unknown_ && builder_.vertex_count() == 0 && builder_.indices().empty()) {
      return first_line.expected("an OBJ statement such as 'v'");
    }
    return finish();
  }

 private:
  Result<void> read_statement() {
    const TextCursor line = text_;
    const std::string_view keyword = text_.read_word();
    if (is_keyword(keyword, "vt")) {
      if (text_.read_some(uvs_.emplace_back()) == 0) return text_.expected("a number");
      // There may be a third, which nothing uses.
      if (float w = 0; !text_.at_line_end() && !text_.read(w)) return text_.expected("a number");
    } else if (is_keyword(keyword, "vn")) {
      if (!text_.read_all(normals_.emplace_back())) return text_.expected("a number");
    } else if (is_keyword(keyword, "v")) {
      return read_vertex();
    } else if (is_keyword(keyword, "f") || keyword == "fo") {
      return read_face();
    } else if (read_state(keyword)) {
      state_changed_ = true;
    } else if (is_keyword(keyword, "mtllib")) {
      libraries_.push_back(text_.read_rest());
    } else if (is_identifier(keyword) && keyword != "call") {
      pass_over(keyword);
    } else {
      return line.expected("an OBJ statement such as 'v' or 'f'");
    }
    return {};
  }

  void pass_over(std::string_view keyword) {
    const std::string_view kind = kind_without_triangles(keyword);
    met_unknown_ = met_unknown_ || kind.empty();
    source_.pass_over(kind.empty() ? "unknown statements" : kind);
    // Word by word, to follow continued lines.
    while (!text_.read_word().empty()) {
    }
  }

  bool read_state(std::string_view keyword) {
    if (is_keyword(keyword, "usemtl")) {
      const std::string_view name = text_.read_rest();
      material_ = name == obj_no_material ? no_id : builder_.material_id(unescape_name(name));
    } else if (is_keyword(keyword, "g")) {
      group_.name = unescape_name(text_.read_rest());
    } else if (is_keyword(keyword, "o")) {
      group_.object = unescape_name(text_.read_rest());
    } else if (is_keyword(keyword, "s")) {
      std::int64_t number = 0;
      if (!text_.read(number)) number = text_.read_keyword("on") ? 1 : 0;
      group_.smoothing = static_cast<std::uint32_t>(number);
    } else {
      return false;
    }
    return true;
  }

  Result<void> read_vertex() {
    if (!builder_.read_position(text_)) return text_.expected("a coordinate");
    if (text_.at_line_end()) return {};

    Color color = absent_color;
    const std::size_t count = text_.read_some(color);
    if (!text_.at_line_end()) return text_.expected("a colour or the end of the line");
    // One more number is a weight, which only free-form surfaces use.
    if (count == 2) return text_.error("a vertex has 3, 4, 6 or 7 numbers, not 5");
    if (count > 2) {
      builder_.mesh().colors.resize(builder_.vertex_count(), absent_color);
      builder_.mesh().colors.back() = color;
    }
    return {};
  }

  // The quick way through lines like "f 1 2 3", in a file with no UVs or normals so far.
  bool read_plain_triangles() {
    if (state_changed_ || has_keys_) return false;
    const std::size_t count = builder_.vertex_count();
    Place line = text_.place();
    while (line[0] == 'f' && line[1] == ' ') {
      std::array<std::uint32_t, 3> corners{};
      const Place next = parse_plain_triangle(line + 2, 1, count, corners);
      if (next == nullptr) break;
      builder_.add_triangle(corners[0], corners[1], corners[2]);
      line = next;
    }
    if (line == text_.place()) return false;
    // Back on the last line break, where any other statement leaves the cursor.
    text_.move_to(line - 1);
    return true;
  }

  // Returns where the index ends, or null.
  Place read_index(Place at, std::size_t count, IndexKind& kind, std::uint32_t& index) {
    std::int64_t number = 0;
    at = parse_integer(at, number);
    index = static_cast<std::uint32_t>(number - 1);
    if (static_cast<std::uint64_t>(number - 1) < count || at == nullptr) return at;
    return resolve_unusual(number, count, kind, index) ? at : nullptr;
  }

  bool resolve_unusual(std::int64_t number, std::size_t count, IndexKind& kind,
                       std::uint32_t& index) {
    if (number < 0 && static_cast<std::size_t>(-number) <= count) {
      index = static_cast<std::uint32_t>(static_cast<std::int64_t>(count) + number);
      return true;
    }
    if (number <= 0 || number > std::int64_t{max_vertices}) {
      bad_index_ = out_of_range(number, count, kind.plural);
      if (number == 0) bad_index_ += ": OBJ counts from 1";
      return false;
    }
    if (number > kind.highest_ahead) kind = {kind.plural, number, text_.place()};
    return true;
  }

  bool read_corner(std::uint32_t& vertex, CornerKey& key) {
    Place at = read_index(text_.place(), builder_.vertex_count(), vertex_kind_, vertex);
    const auto slash_then_number = [&] {
      return at != nullptr && *at == '/' && (is_digit(*++at) || *at == '-' || *at == '+');
    };
    if (slash_then_number()) at = read_index(at, uvs_.size(), uv_kind_, key.uv);
    if (slash_then_number()) at = read_index(at, normals_.size(), normal_kind_, key.normal);
    return text_.accept(at);
  }

  Result<void> read_face() {
    corners_.clear();
    CornerKey key;
    while (!text_.at_line_end()) {
      std::uint32_t vertex = 0;
      key = {};
      if (!read_corner(vertex, key)) {
        return bad_index_.empty() ? text_.expected("an index") : text_.error(bad_index_);
      }
      if (!has_keys_ && (key.uv != no_id || key.normal != no_id)) start_keys();
      corners_.push_back(has_keys_ ? seams_.index_of(vertex, key, builder_.vertex_count())
                                   : vertex);
    }
    if (corners_.size() < 3 && text_.at_end()) return text_.expected("an index");
    if (state_changed_ || (smoothing_waits_ && key.normal == no_id)) {
      select_part(key.normal != no_id);
    }
    builder_.add_face(corners_);
    return {};
  }

  // The corners so far had no UV or normal, and their vertices must stay so.
  void start_keys() {
    has_keys_ = true;
    for (std::vector<std::uint32_t>* indices : {&builder_.indices(), &corners_}) {
      for (std::uint32_t& index : *indices) {
        index = seams_.index_of(index, {}, builder_.vertex_count());
      }
    }
  }

  void select_part(bool has_normals) {
    state_changed_ = false;
    // Normals already say what is smooth, and some exporters switch `s` every few faces.
    smoothing_waits_ = has_normals && !builder_.indices().empty() &&
                       material_ == selected_material_ && group_.name == selected_group_.name &&
                       group_.object == selected_group_.object;
    if (smoothing_waits_) return;
    selected_material_ = material_;
    selected_group_ = group_;
    builder_.select(material_, builder_.group_id(group_));
  }

  Result<void> check_ahead(const IndexKind& kind, std::size_t count) const {
    if (static_cast<std::size_t>(kind.highest_ahead) <= count) return {};
    return source_.error_at(kind.place, out_of_range(kind.highest_ahead, count, kind.plural));
  }

  // A file with no `vt` or no `vn` at all leaves nothing to guess.
  template <class Value>
  Result<void> look_up(const std::vector<Value>& values, std::uint32_t CornerKey::* field,
                       const IndexKind& kind, std::size_t first_copy, std::vector<Value>& out) {
    if (values.empty() && kind.highest_ahead != 0) {
      source_.warn(fmt::format("faces name {}, but the file has none", kind.plural));
    }
    if (values.empty()) return {};
    TRILACE_CHECK(check_ahead(kind, values.size()));
    seams_.for_each(first_copy, [&](std::size_t vertex, const CornerKey& key) {
      if (key.*field == no_id) return;
      if (out.empty()) out.resize(builder_.vertex_count());
      out[vertex] = values[key.*field];
    });
    if (out.empty())
      source_.pass_over(fmt::format("{} that no face uses", kind.plural), values.size());
    return {};
  }

  Result<Mesh> finish() {
    Mesh& mesh = builder_.mesh();
    const std::size_t first_copy = builder_.vertex_count();
    TRILACE_CHECK(check_ahead(vertex_kind_, first_copy));
    if (!mesh.colors.empty()) {
      mesh.colors.resize(first_copy, absent_color);
      settle_colors(mesh.colors, run_to_255(mesh.colors));
    }
    builder_.add_copies(seams_.originals());
    TRILACE_CHECK(look_up(uvs_, &CornerKey::uv, uv_kind_, first_copy, mesh.uvs));
    TRILACE_CHECK(look_up(normals_, &CornerKey::normal, normal_kind_, first_copy, mesh.normals));
    read_material_libraries(libraries_, source_, builder_);
    return builder_.finish();
  }

  Source& source_;
  TextCursor text_;
  MeshBuilder builder_;
  std::vector<Uv> uvs_;
  std::vector<Normal> normals_;
  IndexKind vertex_kind_{"vertices"};
  IndexKind uv_kind_{"UVs"};
  IndexKind normal_kind_{"normals"};
  std::string bad_index_;
  Seams<CornerKey> seams_;
  bool has_keys_ = false;
  std::vector<std::uint32_t> corners_;

  std::vector<std::string_view> libraries_;
  std::uint32_t material_ = no_id;
  Group group_;
  std::uint32_t selected_material_ = no_id;
  Group selected_group_;
  bool state_changed_ = false;
  bool smoothing_waits_ = false;
  bool met_unknown_ = false;
};

}  // namespace

Result<Mesh> read_obj(Source& source) {
  TRILACE_TRY(const std::string_view text, source.text());
  return ObjReader(source, text).read();
}

}  // namespace trilace::io
