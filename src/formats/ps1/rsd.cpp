// Builds what Sony's linker would make of an RSD, but for rounding its vertices. A texture keeps
// its TIM's place in VRAM, so that a TMD written from it needs the same TIMs.

#include "formats/ps1/rsd.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/try.h"
#include "formats/common/linked_files.h"
#include "formats/ps1/companions.h"
#include "formats/ps1/rsd_text.h"
#include "os/paths.h"
#include "os/text.h"
#include "ps1/axes.h"
#include "ps1/display/vram.h"
#include "trilace/ps1_reading.h"

namespace trilace::io {
namespace rsd {
namespace {

constexpr std::size_t most_comment_bytes = 4096;

/// Nothing if it is not there.
Result<std::optional<Source>> open_named(Source& rsd, const FileName& file) {
  const std::string name = rsd.locate(file.name);
  const auto found = find_linked_file(rsd.files(), rsd.folder(), name);
  if (!found) return std::optional<Source>();
  if (!rsd.may_bring_in(*found)) {
    return rsd.error_at(file.place, "the file " + outside_folder_cause(file.name));
  }
  TRILACE_TRY(Source source,
              Source::open(rsd.path().parent_path() / with_slashes(name), rsd.options()));
  rsd.add_companion(source.loaded_files().front());
  return std::optional(std::move(source));
}

/// How polygons reach one of the RSD's textures.
struct TextureLink {
  ps1::Surface surface;
  /// The image's corner on its texture page.
  std::array<unsigned, 2> offset = {};
};

bool overlaps(const ps1::Tim& a, const ps1::Tim& b) {
  const auto blocks = [](const ps1::Tim& tim) {
    return std::array{&tim.pixels, tim.cluts ? &*tim.cluts : &tim.pixels};
  };
  for (const ps1::Block* const own : blocks(a)) {
    for (const ps1::Block* const other : blocks(b)) {
      if (ps1::display::overlap(*own, *other) && *own != *other) return true;
    }
  }
  return false;
}

/// Nothing unless one texture page holds the image, and its CLUT has an address.
std::optional<TextureLink> link_in_vram(const ps1::Tim& tim) {
  using namespace ps1::display;
  const ps1::Block& pixels = tim.pixels;
  const bool needs_clut = tim.bits < 16;
  const std::array offset{pixels.x % texture_page_step * 16 / tim.bits,
                          pixels.y % texture_page_size};
  if (tim.bits > 16 || pixels.x >= vram_width || pixels.y >= vram_height ||
      offset[0] + (pixels.width * 16U / tim.bits) > texture_page_size ||
      offset[1] + pixels.height > texture_page_size) {
    return std::nullopt;
  }
  if (needs_clut && (!tim.cluts || tim.cluts->x % 16 != 0 || tim.cluts->x >= vram_width ||
                     tim.cluts->y >= vram_height || overlap(*tim.cluts, pixels))) {
    return std::nullopt;
  }
  const unsigned page = (pixels.x / texture_page_step) + (16 * (pixels.y / texture_page_size));
  const unsigned clut = needs_clut ? (tim.cluts->y * 64U) + (tim.cluts->x / 16U) : 0;
  return TextureLink{{.tsb = static_cast<std::uint16_t>(page | (tim.bits / 8) << 7),
                      .cba = static_cast<std::uint16_t>(clut)},
                     offset};
}

class ModelBuilder {
 public:
  ModelBuilder(Source& source, const FileList& list) : source_(source), list_(list) {}

  Result<ps1::Model> build() {
    TRILACE_CHECK(read_files());
    links_.resize(list_.textures.size());
    std::size_t bare = 0;
    PolygonMaterial gray;
    gray.colors.fill({200, 200, 200});
    for (const Polygon& polygon : geometry_.polygons) {
      const bool is_bare = polygon.material == no_id;
      if (is_bare) ++bare;
      TRILACE_CHECK(add(polygon, is_bare ? gray : materials_[polygon.material]));
    }
    if (bare != 0) source_.warn(fmt::format("polygons with no material are grey: {}", bare));
    if (list_.has_motion) source_.warn_of_loss("its PVT, COD and MOT files are not read");
    return std::move(model_);
  }

 private:
  using Indices = std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t>;

  /// As `open_named`, with a warning if a file that is named is missing.
  Result<std::optional<Source>> open_optional(const FileName& file) {
    if (file.name.empty()) return std::optional<Source>();
    TRILACE_TRY(std::optional<Source> opened, open_named(source_, file));
    if (!opened) source_.warn_of_loss(fmt::format("there is no {}", excerpt(file.name)));
    return opened;
  }

  Result<void> read_files() {
    TRILACE_TRY(std::optional<Source> ply, open_named(source_, list_.ply));
    if (!ply) return source_.error_at(list_.ply.place, "there is no " + excerpt(list_.ply.name));
    TRILACE_TRY(geometry_, parse_ply(*ply));
    TRILACE_TRY(std::optional<Source> mat, open_optional(list_.mat));
    if (mat) {
      TRILACE_TRY(materials_, parse_mat(*mat, list_.textures.size(), geometry_.polygons));
    }
    TRILACE_TRY(std::optional<Source> grp, open_optional(list_.grp));
    if (grp) {
      TRILACE_TRY(groups_, parse_grp(*grp, geometry_.polygons));
    }
    return {};
  }

  /// The one at the name's path, or else one of that name among those that the user gave.
  Result<std::optional<ps1::Tim>> find_image(const FileName& file) {
    if (file.name.empty()) return std::optional<ps1::Tim>();
    TRILACE_TRY(const std::optional<Source> tim, open_named(source_, file));
    if (tim) {
      TRILACE_TRY(std::vector<ps1::Tim> images,
                  ps1::read_tims(std::as_bytes(std::span(tim->bytes())), tim->path().string()));
      return std::optional(std::move(images[0]));
    }
    const Ps1Companions* const companions = source_.options().companions;
    const ps1::Tim* const given =
        companions == nullptr ? nullptr : companions->given_image_named(with_slashes(file.name));
    return given == nullptr ? std::optional<ps1::Tim>() : std::optional(*given);
  }

  /// An image that is missing, or that has no place of its own in VRAM, goes by its name.
  Result<TextureLink> link_texture(std::uint32_t number) {
    const FileName& file = list_.textures[number];
    TRILACE_TRY(std::optional<ps1::Tim> image, find_image(file));
    if (image) {
      const bool is_free = std::ranges::none_of(model_.images, [&](const ps1::Tim& other) {
        return !other.name_hash && overlaps(*image, other);
      });
      const std::optional<TextureLink> link = is_free ? link_in_vram(*image) : std::nullopt;
      model_.images.push_back(*std::move(image));
      if (link) return *link;
      model_.images.back().name_hash = number;
    }
    model_.named_textures.push_back(
        {file.name.empty() ? fmt::format("TEX[{}]", number) : to_utf8(file.name), number});
    return TextureLink{
        {.named_texture = static_cast<std::uint32_t>(model_.named_textures.size() - 1)}};
  }

  /// Many numbers may name one file.
  Result<TextureLink> link_texture_once(std::uint32_t number) {
    const std::string& name = list_.textures[number].name;
    if (name.empty()) return link_texture(number);
    Files& files = source_.files();
    const auto found = find_linked_file(files, source_.folder(), source_.locate(name));
    const std::filesystem::path key =
        found ? files.resolve(*found)
              : std::filesystem::path(lower_case(with_slashes(name).string())).filename();
    std::optional<TextureLink>& link = links_by_file_[key];
    if (!link) {
      TRILACE_TRY(link, link_texture(number));
    }
    return *link;
  }

  std::uint32_t node_of(std::uint32_t group) {
    const auto [entry, is_new] =
        nodes_.try_emplace(group, static_cast<std::uint32_t>(nodes_.size()));
    if (is_new) model_.nodes.push_back({group == no_id ? "object_0" : to_utf8(groups_[group])});
    return entry->second;
  }

  static std::uint32_t index_of(std::uint32_t stored, std::uint32_t node,
                                std::span<const Vector> vectors, Indices& indices,
                                std::vector<ps1::NodeVector>& list) {
    const auto [entry, is_new] =
        indices.try_emplace({stored, node}, static_cast<std::uint32_t>(list.size()));
    // A normal of no length becomes its face's.
    const Vector value = stored == no_id ? Vector{} : vectors[stored];
    if (is_new) list.push_back({ps1::to_gltf_axes(value), node});
    return entry->second;
  }

  template <std::size_t Corners>
  ps1::Primitive<Corners> primitive_of(const Polygon& polygon, const PolygonMaterial& material,
                                       const TextureLink& link,
                                       const std::array<std::size_t, Corners>& order) {
    const auto [surface, is_new] =
        surfaces_.try_emplace(link.surface, static_cast<std::uint32_t>(surfaces_.size()));
    if (is_new) model_.surfaces.push_back(link.surface);
    ps1::Primitive<Corners> primitive{.surface = surface->second, .node = node_of(polygon.group)};
    for (std::size_t i = 0; i < Corners; ++i) {
      const std::size_t k = order[i];
      ps1::Corner& corner = primitive.corners[i];
      corner.vertex = index_of(polygon.vertices[k], primitive.node, geometry_.vertices,
                               vertex_indices_, model_.vertices);
      if (link.surface.is_lit) {
        corner.normal = index_of(polygon.normals[material.is_smooth ? k : 0], primitive.node,
                                 geometry_.normals, normal_indices_, model_.normals);
      }
      for (std::size_t axis = 0; axis < 2; ++axis) {
        corner.uv[axis] =
            static_cast<std::uint8_t>(std::min(material.uvs[k][axis] + link.offset[axis], 255U));
      }
      corner.color = material.colors[k];
    }
    return primitive;
  }

  Result<TextureLink> link_of(const PolygonMaterial& material) {
    TextureLink link{material.surface};
    if (!material.surface.is_textured) return link;
    std::optional<TextureLink>& known = links_[material.texture];
    if (!known) {
      TRILACE_TRY(known, link_texture_once(material.texture));
    }
    link.offset = known->offset;
    link.surface.tsb |= known->surface.tsb;
    link.surface.cba = known->surface.cba;
    link.surface.named_texture = known->surface.named_texture;
    if (link.surface.named_texture != no_id) link.surface.window = 0;
    return link;
  }

  Result<void> add(const Polygon& polygon, const PolygonMaterial& material) {
    TRILACE_TRY(TextureLink link, link_of(material));
    if (polygon.corners < 3) link.surface.is_lit = false;
    if (polygon.corners == 1) {
      const auto [width, height] = polygon.sprite_size;
      model_.sprites.push_back({primitive_of<1>(polygon, material, link, {0}),
                                width,
                                height,
                                {0, 0, static_cast<float>(width), static_cast<float>(height)}});
    } else if (polygon.corners == 2) {
      model_.lines.push_back(primitive_of<2>(polygon, material, link, {0, 1}));
    } else {
      // As in a TMD, front faces are clockwise, and quads are in Z order.
      model_.triangles.push_back(primitive_of<3>(polygon, material, link, {0, 2, 1}));
      if (polygon.corners == 4)
        model_.triangles.push_back(primitive_of<3>(polygon, material, link, {1, 2, 3}));
    }
    return {};
  }

  Source& source_;
  const FileList& list_;
  Geometry geometry_;
  std::vector<PolygonMaterial> materials_;
  std::vector<std::string> groups_;
  /// For each texture, once it is used.
  std::vector<std::optional<TextureLink>> links_;
  std::map<std::filesystem::path, std::optional<TextureLink>> links_by_file_;
  std::map<std::uint32_t, std::uint32_t> nodes_;
  std::map<ps1::Surface, std::uint32_t> surfaces_;
  Indices vertex_indices_;
  Indices normal_indices_;
  ps1::Model model_;
};

}  // namespace
}  // namespace rsd

Result<ps1::Model> read_rsd(Source& source) {
  TRILACE_TRY(const rsd::FileList list, rsd::parse_rsd(source));
  return rsd::ModelBuilder(source, list).build();
}

std::vector<NamedFile> files_named_in_rsd(Source& source) {
  std::vector<NamedFile> files;
  const Result<rsd::FileList> list = rsd::parse_rsd(source);
  if (!list) return files;
  const auto add = [&](const rsd::FileName& file, NamedFile::Role role) {
    if (file.name.empty()) return;
    std::string name = source.locate(file.name);
    files.push_back({linked_path(source.files(), source.folder(), name), std::move(name), role});
  };
  for (const rsd::FileName* file : {&list->ply, &list->mat, &list->grp})
    add(*file, NamedFile::Role::buffer);
  for (const rsd::FileName& file : list->textures) add(file, NamedFile::Role::image);
  return files;
}

bool is_rsd_ply(std::string_view bytes) {
  const std::size_t id = bytes.substr(0, rsd::most_comment_bytes).find("@PLY9");
  return id != std::string_view::npos && !bytes.starts_with("ply");
}

bool is_rsd_ply(Files& files, const std::filesystem::path& path) {
  if (!has_extension(path, ".ply") || !is_file(files, path)) return false;
  std::error_code error;
  const std::unique_ptr<OpenFile> file = files.open(path, OpenMode::read, error);
  if (!file) return false;
  std::string head(std::min<std::uint64_t>(file->size(), rsd::most_comment_bytes), '\0');
  return !file->read_at(0, std::as_writable_bytes(std::span(head))) && is_rsd_ply(head);
}

}  // namespace trilace::io
