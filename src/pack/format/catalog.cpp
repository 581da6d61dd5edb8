// The list of materials holds what MTL can say of each. One that needs more is stored again, whole,
// in additions at the section's end, which earlier readers pass over.

#include "pack/format/catalog.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <utility>

#include "core/material/gltf_rules.h"
#include "core/material/mtl_values.h"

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

/// `T` is made of floats alone.
template <class T>
void put_floats(Bytes& out, const T& value) {
  for (const float x : std::bit_cast<std::array<float, sizeof(T) / 4>>(value)) put_fixed(out, x);
}

template <class T>
void get_floats(FieldReader& in, T& value) {
  std::array<float, sizeof(T) / 4> numbers;
  for (float& x : numbers) x = in.fixed<float>();
  value = std::bit_cast<T>(numbers);
}

template <class T>
void put_optional(Bytes& out, const std::optional<T>& value) {
  put_varint(out, value ? 1 : 0);
  if (value) put_floats(out, *value);
}

template <class T>
void get_optional(FieldReader& in, std::optional<T>& value) {
  if (in.varint(1) == 1) get_floats(in, value.emplace());
}

void put_numbers(Bytes& out, auto... values) {
  (put_varint(out, static_cast<std::uint64_t>(values)), ...);
}

template <class Enum>
Enum get_enum(FieldReader& in, Enum last) {
  return static_cast<Enum>(in.varint(static_cast<unsigned>(last)));
}

/// Grows the list as its items are read, so that a false count allocates nothing.
template <class T, class Get>
void get_list(FieldReader& in, std::vector<T>& list, Get&& get) {
  for (std::size_t count = in.count(); count > 0 && in.is_good(); --count) list.push_back(get());
}

void put_statements(Bytes& out, const Material& material, ImageList& images) {
  put_text(out, material.name);
  put_optional(out, material.mtl.kd);
  put_optional(out, material.mtl.d);
  put_optional(out, material.mtl.ke);
  put_varint(out, material.textures.size());
  for (const TextureMap& texture : material.textures) {
    put_varint(out, static_cast<std::uint64_t>(texture.role));
    put_text(out, texture.keyword);
    put_text(out, texture.options);
    put_text(out, texture.path);
    put_varint(out, images.number_of(texture.image.bytes));
  }
  put_varint(out, material.mtl.others.size());
  for (const std::string& statement : material.mtl.others) put_text(out, statement);
}

/// Writers put these on a line of their own.
std::string get_line(FieldReader& in) {
  const std::string_view line = in.text();
  in.require(line.find_first_of("\r\n") == std::string_view::npos);
  return std::string(line);
}

Material get_statements(FieldReader& in, std::span<const EmbeddedImage> images, TextureRole last) {
  Material material{std::string(in.text())};
  get_optional(in, material.mtl.kd);
  get_optional(in, material.mtl.d);
  get_optional(in, material.mtl.ke);
  get_list(in, material.textures, [&] {
    return TextureMap{.role = get_enum(in, last),
                      .keyword = get_line(in),
                      .options = get_line(in),
                      .path = std::string(in.text()),
                      .image = images[in.varint<std::size_t>(images.size() - 1)]};
  });
  get_list(in, material.mtl.others, [&] { return get_line(in); });
  return material;
}

/// An opaque `alpha_mode` stands for "as its statements say".
void put_flags(Bytes& out, const Material& listed) {
  put_numbers(out, listed.alpha_mode, listed.is_double_sided, listed.is_unlit);
  for (const TextureMap& texture : listed.textures) put_numbers(out, texture.sampler.is_nearest());
}

void get_flags(FieldReader& in, Material& listed) {
  listed.alpha_mode = get_enum(in, AlphaMode::blend);
  listed.is_double_sided = in.varint(1) == 1;
  listed.is_unlit = in.varint(1) == 1;
  for (TextureMap& texture : listed.textures) {
    if (in.varint(1) == 1) texture.sampler = nearest_sampler;
  }
}

/// What a material's statements and flags mean.
Material meaning_of(const Material& listed) {
  Material material = interpret_mtl(listed);
  if (listed.alpha_mode != AlphaMode::opaque) material.alpha_mode = listed.alpha_mode;
  material.is_double_sided = listed.is_double_sided;
  material.is_unlit = listed.is_unlit;
  for (std::size_t i = 0; i < listed.textures.size(); ++i) {
    if (!listed.textures[i].sampler.is_nearest()) continue;
    material.textures[i].sampler.mag_filter = material.textures[i].sampler.min_filter =
        Filter::nearest;
  }
  return material;
}

/// As near as statements and flags come to the material.
Material listed_form(Material material) {
  std::erase_if(material.textures,
                [](const TextureMap& map) { return map.role == TextureRole::extension; });
  for (TextureMap& map : material.textures) {
    if (map.role != TextureRole::occlusion) continue;
    map.role = TextureRole::other;
    if (map.keyword.empty()) map.keyword = "map_ao";
  }
  restate_mtl_colors(material);
  const auto is_tr = [](const std::string& line) { return mtl_number(line, "tr").has_value(); };
  if (!material.mtl.d && std::ranges::any_of(material.mtl.others, is_tr)) {
    material.mtl.d = material.opacity();
  }
  if (interpret_mtl(material).alpha_mode == material.alpha_mode) {
    material.alpha_mode = AlphaMode::opaque;
  }
  return material;
}

bool is_listed_whole(const Material& material, const Material& listed) {
  Material meaning = meaning_of(listed);
  meaning.mtl = material.mtl;
  meaning.flaw = material.flaw;
  return meaning == material;
}

void put_whole(Bytes& out, const Material& material, ImageList& images) {
  put_statements(out, material, images);
  put_floats(out, material.base_color);
  put_floats(out, material.emissive);
  put_floats(out, std::array{material.emissive_strength, material.metallic, material.roughness,
                             material.alpha_cutoff});
  put_numbers(out, material.alpha_mode, material.is_double_sided, material.is_unlit);
  for (const TextureMap& map : material.textures) {
    const auto& [wrap, mag_filter, min_filter] = map.sampler;
    put_numbers(out, wrap[0], wrap[1], mag_filter, min_filter, map.uv_set, map.channel, map.slot);
    put_floats(out, map.transform);
    put_floats(out, map.strength);
  }
  put_varint(out, material.extensions.size());
  for (const auto& [name, json] : material.extensions) {
    put_text(out, name);
    put_text(out, json);
  }
  put_text(out, material.extras);
  put_numbers(out, material.ps1.has_value());
  if (const auto& words = material.ps1) put_numbers(out, words->tsb, words->cba, words->window);
}

Material get_whole(FieldReader& in, std::span<const EmbeddedImage> images) {
  Material material = get_statements(in, images, TextureRole::extension);
  get_floats(in, material.base_color);
  get_floats(in, material.emissive);
  for (float* const value : {&material.emissive_strength, &material.metallic, &material.roughness,
                             &material.alpha_cutoff}) {
    get_floats(in, *value);
  }
  material.alpha_mode = get_enum(in, AlphaMode::blend);
  material.is_double_sided = in.varint(1) == 1;
  material.is_unlit = in.varint(1) == 1;
  for (TextureMap& map : material.textures) {
    map.sampler = {{get_enum(in, Wrap::mirror), get_enum(in, Wrap::mirror)},
                   get_enum(in, Filter::linear),
                   get_enum(in, Filter::linear_mipmap_linear)};
    map.uv_set = in.varint<std::uint32_t>();
    map.channel = get_enum(in, Channel::alpha);
    map.slot = in.varint<std::uint32_t>();
    get_floats(in, map.transform);
    get_floats(in, map.strength);
  }
  get_list(in, material.extensions,
           [&] { return MaterialExtension{std::string(in.text()), std::string(in.text())}; });
  material.extras = in.text();
  if (in.varint(1) == 1) {
    material.ps1 = {in.varint<std::uint16_t>(), in.varint<std::uint16_t>(),
                    in.varint<std::uint32_t>()};
  }
  return material;
}

/// Which meshes have glTF's rules.
enum class Selection : std::uint8_t { none, all, listed };

std::vector<std::uint32_t> all_meshes(std::size_t count) {
  std::vector<std::uint32_t> meshes(count);
  std::iota(meshes.begin(), meshes.end(), 0U);
  return meshes;
}

void put_meshes(Bytes& out, std::span<const std::uint32_t> rising) {
  put_varint(out, rising.size());
  std::uint32_t next = 0;
  for (const std::uint32_t mesh : rising) put_varint(out, mesh - std::exchange(next, mesh + 1));
}

void get_meshes(FieldReader& in, std::size_t mesh_count, std::vector<std::uint32_t>& rising) {
  std::uint32_t next = 0;
  get_list(in, rising, [&] {
    const auto step = in.varint<std::uint32_t>();
    in.require(step < mesh_count - next);
    next += step + 1;
    return next - 1;
  });
}

void get_additions(FieldReader& in, std::span<const EmbeddedImage> images, Catalog& catalog) {
  for (Material& material : catalog.materials) {
    if (in.varint(1) == 1) material = get_whole(in, images);
  }
  const Selection selection = get_enum(in, Selection::listed);
  if (selection == Selection::all) catalog.gltf_meshes = all_meshes(catalog.meshes.size());
  if (selection == Selection::listed) get_meshes(in, catalog.meshes.size(), catalog.gltf_meshes);
  get_meshes(in, catalog.meshes.size(), catalog.linear_meshes);
}

Bytes digests_of(std::span<const Material> materials) {
  Bytes digests;
  for (const Material& material : materials) {
    for (const TextureMap& map : material.textures) put_fixed(digests, map.digest);
  }
  return digests;
}

void get_digests(FieldReader& in, std::span<Material> materials) {
  for (Material& material : materials) {
    for (TextureMap& map : material.textures) map.digest = in.fixed<std::uint64_t>();
  }
}

LaceContents::MeshEntry get_mesh(FieldReader& in) {
  return {std::string(in.text()), in.varint<std::uint32_t>(max_triangles)};
}

/// The first stands for no image.
std::vector<EmbeddedImage> get_images(FieldReader& in, const std::shared_ptr<const void>& owner) {
  std::vector<EmbeddedImage> images(1);
  get_list(in, images, [&] { return EmbeddedImage{in.text(), owner}; });
  return images;
}

}  // namespace

Catalog catalog_of(const Mesh& geometry, std::size_t meshes) {
  Catalog catalog{{}, geometry.materials, geometry.groups};
  const auto is_colored = [](const Color& color) { return color != Color{1, 1, 1, 1}; };
  if (geometry.color_space == ColorSpace::linear &&
      (std::ranges::any_of(geometry.colors, is_colored) ||
       std::ranges::count(geometry.custom_attributes, Semantic::color,
                          &CustomAttribute::semantic) != 0)) {
    catalog.linear_meshes = all_meshes(meshes);
  }
  if (geometry.materials.has_gltf_rules && depends_on_rules(geometry)) {
    catalog.gltf_meshes = all_meshes(meshes);
  }
  return catalog;
}

Bytes write_catalog(const Catalog& catalog) {
  ImageList images;
  Bytes materials;
  Bytes flags;
  Bytes additions;
  put_varint(materials, catalog.materials.size());
  for (const Material& material : catalog.materials) {
    const Material listed = listed_form(material);
    put_statements(materials, listed, images);
    put_flags(flags, listed);
    const bool needs_more = !is_listed_whole(material, listed);
    put_numbers(additions, needs_more);
    if (needs_more) put_whole(additions, material, images);
  }
  if (const std::size_t count = catalog.gltf_meshes.size(); count == 0) {
    put_numbers(additions, Selection::none);
  } else if (count == catalog.meshes.size()) {
    put_numbers(additions, Selection::all);
  } else {
    put_numbers(additions, Selection::listed);
    put_meshes(additions, catalog.gltf_meshes);
  }
  put_meshes(additions, catalog.linear_meshes);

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
  std::vector<Bytes> tail{std::move(flags), std::move(additions), digests_of(catalog.materials)};
  while (!tail.empty() && are_all_zeros(tail.back())) tail.pop_back();
  for (const Bytes& bytes : tail) put_bytes(out, bytes);
  return out;
}

std::optional<Catalog> read_catalog(ByteSpan section, const std::shared_ptr<const void>& owner) {
  FieldReader in(section);
  Catalog catalog;
  get_list(in, catalog.meshes, [&] { return get_mesh(in); });
  const std::vector<EmbeddedImage> images = get_images(in, owner);
  get_list(in, catalog.materials, [&] { return get_statements(in, images, TextureRole::other); });
  get_list(in, catalog.groups, [&] {
    return Group{std::string(in.text()), std::string(in.text()), in.varint<std::uint32_t>()};
  });
  const bool has_flags = !in.rest().empty();
  for (Material& material : catalog.materials) {
    if (has_flags) get_flags(in, material);
    material = meaning_of(material);
  }
  if (!in.rest().empty()) get_additions(in, images, catalog);
  if (!in.rest().empty()) get_digests(in, catalog.materials);
  if (!in.is_good()) return std::nullopt;
  return catalog;
}

std::optional<LaceNames> read_names(ByteSpan section) {
  FieldReader in(section);
  LaceNames names;
  get_list(in, names.meshes, [&] { return get_mesh(in).name; });
  const std::vector<EmbeddedImage> images = get_images(in, nullptr);
  get_list(in, names.materials,
           [&] { return get_statements(in, images, TextureRole::other).name; });
  if (!in.is_good()) return std::nullopt;
  return names;
}

}  // namespace trilace::lace
