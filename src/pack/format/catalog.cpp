#include "pack/format/catalog.h"

#include <algorithm>
#include <map>

namespace trilace::lace {
namespace {

/// Numbers the embedded images from 1, so that one that several textures share is stored once.
class ImageList {
 public:
  std::size_t number_of(std::string_view image) {
    if (image.empty()) return 0;
    const auto [known, is_new] = numbers_.try_emplace(image, images_.size() + 1);
    if (is_new) images_.push_back(image);
    return known->second;
  }

  void put(Bytes& out) const {
    put_varint(out, images_.size());
    for (const std::string_view image : images_) put_text(out, image);
  }

 private:
  std::map<std::string_view, std::size_t> numbers_;
  std::vector<std::string_view> images_;
};

template <class T>
void put_optional(Bytes& out, const std::optional<T>& value) {
  put_varint(out, value ? 1 : 0);
  if (!value) return;
  for (const float x : std::bit_cast<std::array<float, sizeof(T) / 4>>(*value)) put_fixed(out, x);
}

template <class T>
void get_optional(FieldReader& in, std::optional<T>& value) {
  if (in.varint(1) == 0) return;
  std::array<float, sizeof(T) / 4> numbers;
  for (float& x : numbers) x = in.fixed<float>();
  value = std::bit_cast<T>(numbers);
}

/// Grows the list as its items are read, so that a false count allocates nothing.
template <class T, class Get>
void get_list(FieldReader& in, std::vector<T>& list, Get&& get) {
  for (std::size_t count = in.count(); count > 0 && in.is_good(); --count) list.push_back(get());
}

void put_material(Bytes& out, const Material& material, ImageList& images) {
  put_text(out, material.name);
  put_optional(out, material.base_color);
  put_optional(out, material.opacity);
  put_optional(out, material.emissive);
  put_varint(out, material.textures.size());
  for (const TextureMap& texture : material.textures) {
    put_varint(out, static_cast<std::uint64_t>(texture.role));
    put_text(out, texture.keyword);
    put_text(out, texture.options);
    put_text(out, texture.path);
    put_varint(out, images.number_of(texture.image.bytes));
  }
  put_varint(out, material.other_statements.size());
  for (const std::string& statement : material.other_statements) put_text(out, statement);
}

/// Writers put these on a line of their own.
std::string get_line(FieldReader& in) {
  const std::string_view line = in.text();
  in.require(line.find_first_of("\r\n") == std::string_view::npos);
  return std::string(line);
}

Material get_material(FieldReader& in, std::span<const EmbeddedImage> images) {
  Material material{std::string(in.text())};
  get_optional(in, material.base_color);
  get_optional(in, material.opacity);
  get_optional(in, material.emissive);
  get_list(in, material.textures, [&] {
    return TextureMap{
        .role = static_cast<TextureRole>(in.varint(static_cast<unsigned>(TextureRole::other))),
        .keyword = get_line(in),
        .options = get_line(in),
        .path = std::string(in.text()),
        .image = images[in.varint<std::size_t>(images.size() - 1)]};
  });
  get_list(in, material.other_statements, [&] { return get_line(in); });
  return material;
}

/// Left out where it would be all zeros.
void put_flags(Bytes& out, std::span<const Material> materials) {
  std::vector<std::uint64_t> flags;
  for (const Material& material : materials) {
    flags.insert(flags.end(), {static_cast<std::uint64_t>(material.alpha_mode),
                               material.is_double_sided ? 1U : 0U, material.is_unlit ? 1U : 0U});
    for (const TextureMap& texture : material.textures) flags.push_back(texture.is_nearest ? 1 : 0);
  }
  if (std::ranges::all_of(flags, [](std::uint64_t flag) { return flag == 0; })) return;
  for (const std::uint64_t flag : flags) put_varint(out, flag);
}

void get_flags(FieldReader& in, std::span<Material> materials) {
  if (in.rest().empty()) return;
  for (Material& material : materials) {
    material.alpha_mode =
        static_cast<AlphaMode>(in.varint(static_cast<unsigned>(AlphaMode::blend)));
    material.is_double_sided = in.varint(1) == 1;
    material.is_unlit = in.varint(1) == 1;
    for (TextureMap& texture : material.textures) texture.is_nearest = in.varint(1) == 1;
  }
}

}  // namespace

Bytes write_catalog(const Catalog& catalog) {
  ImageList images;
  Bytes materials;
  put_varint(materials, catalog.materials.size());
  for (const Material& material : catalog.materials) put_material(materials, material, images);

  Bytes out;
  put_varint(out, catalog.meshes.size());
  for (const auto& mesh : catalog.meshes) {
    put_text(out, mesh.name);
    put_varint(out, mesh.triangles);
  }
  images.put(out);
  put_bytes(out, materials);
  put_varint(out, catalog.groups.size());
  for (const Group& group : catalog.groups) {
    put_text(out, group.object);
    put_text(out, group.name);
    put_varint(out, group.smoothing);
  }
  put_flags(out, catalog.materials);
  return out;
}

std::optional<Catalog> read_catalog(ByteSpan section, const std::shared_ptr<const void>& owner) {
  FieldReader in(section);
  Catalog catalog;
  get_list(in, catalog.meshes, [&] {
    return LaceContents::MeshEntry{std::string(in.text()), in.varint<std::uint32_t>(max_triangles)};
  });
  std::vector<EmbeddedImage> images(1);
  get_list(in, images, [&] { return EmbeddedImage{in.text(), owner}; });
  get_list(in, catalog.materials, [&] { return get_material(in, images); });
  get_list(in, catalog.groups, [&] {
    return Group{std::string(in.text()), std::string(in.text()), in.varint<std::uint32_t>()};
  });
  get_flags(in, catalog.materials);
  if (!in.is_good()) return std::nullopt;
  return catalog;
}

}  // namespace trilace::lace
