// OpenCTM's files, through its library. Their UVs start at the lower left, as ours do.

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "core/try.h"
#include "formats/common/decoding.h"
#include "formats/ctm/ctm_layout.h"
#include "formats/formats.h"

#if TRILACE_OPENCTM
#include <openctm.h>
#endif

namespace trilace::io {

#if TRILACE_OPENCTM

namespace {

CTMuint CTMCALL take_bytes(void* out, CTMuint count, void* unread_bytes) {
  std::string_view& unread = *static_cast<std::string_view*>(unread_bytes);
  const std::size_t taken = unread.copy(static_cast<char*>(out), count);
  unread.remove_prefix(taken);
  return static_cast<CTMuint>(taken);
}

// The library's codes say little: its last check overwrites them, whatever went wrong before.
Result<void> decode(CTMcontext context, const Source& source, const CtmLayout& layout) {
  const std::string_view bytes = source.bytes();
  std::string_view unread = bytes;
  ctmLoadCustom(context, take_bytes, &unread);
  const CTMenum error = ctmGetError(context);
  if (error == CTM_NONE) return {};
  if (error == CTM_OUT_OF_MEMORY) {
    return source.error_at(unread.data(), "there is not enough memory", ErrorKind::too_large);
  }
  const std::size_t stop = bytes.size() - unread.size();
  if (stop == layout.end || stop <= layout.starts[0]) {
    return source.error_at(&bytes[layout.starts[0]],
                           "the data from here on is damaged, or holds an index that is out of "
                           "range or a number that is NaN or infinite");
  }
  const std::size_t start = *(std::ranges::lower_bound(layout.starts, stop) - 1);
  return source.error_at(&bytes[start],
                         fmt::format("the section {} is damaged", bytes.substr(start, 4)));
}

template <class Value>
std::vector<Value> values_of(CTMcontext context, CTMenum array) {
  std::vector<Value> values(ctmGetInteger(context, CTM_VERTEX_COUNT));
  const CTMfloat* from = ctmGetFloatArray(context, array);
  for (Value& value : values) {
    for (auto& component : value) component = *from++;
  }
  return values;
}

CustomAttribute custom_attribute(CTMcontext context, CTMenum map, std::string name,
                                 std::uint32_t components) {
  const std::size_t count = std::size_t{components} * ctmGetInteger(context, CTM_VERTEX_COUNT);
  std::vector<std::byte> bytes(count * sizeof(float));
  const CTMfloat* const from = ctmGetFloatArray(context, map);
  for (std::size_t i = 0; i < count; ++i) store(&bytes[i * sizeof(float)], from[i]);
  return {std::move(name), ScalarType::float32, components, std::move(bytes)};
}

// The library gives null for an empty string.
std::string text_or(const char* text, std::string_view fallback = {}) {
  return std::string(text == nullptr || *text == '\0' ? fallback : text);
}

void read_uv_maps(CTMcontext context, Source& source, Mesh& mesh) {
  for (CTMuint i = 0; i < ctmGetInteger(context, CTM_UV_MAP_COUNT); ++i) {
    const auto map = static_cast<CTMenum>(CTM_UV_MAP_1 + i);
    const std::string name = text_or(ctmGetUVMapString(context, map, CTM_NAME), "uv");
    const std::string image = text_or(ctmGetUVMapString(context, map, CTM_FILE_NAME));
    if (i == 0) {
      mesh.uvs = values_of<Uv>(context, map);
    } else {
      add_custom_attribute(mesh, custom_attribute(context, map, name, 2));
    }
    if (image.empty()) continue;
    if (i == 0) {
      Material material = matte_material(name);
      source.link(material.textures.emplace_back(TextureMap{.path = image}));
      mesh.materials.push_back(std::move(material));
    } else {
      source.pass_over("textures of further UV maps");
    }
  }
}

void read_attribute_maps(CTMcontext context, Mesh& mesh) {
  for (CTMuint i = 0; i < ctmGetInteger(context, CTM_ATTRIB_MAP_COUNT); ++i) {
    const auto map = static_cast<CTMenum>(CTM_ATTRIB_MAP_1 + i);
    const std::string name = text_or(ctmGetAttribMapString(context, map, CTM_NAME), "attribute");
    if (name == "Color" && mesh.colors.empty()) {
      mesh.colors = values_of<Color>(context, map);
    } else {
      add_custom_attribute(mesh, custom_attribute(context, map, name, 4));
    }
  }
}

}  // namespace

Result<Mesh> read_ctm(Source& source) {
  TRILACE_TRY(const CtmLayout layout, check_ctm_layout(source));
  const std::unique_ptr<void, decltype(&ctmFreeContext)> owner(ctmNewContext(CTM_IMPORT),
                                                               ctmFreeContext);
  CTMcontext context = owner.get();
  TRILACE_CHECK(decode(context, source, layout));

  Mesh mesh;
  mesh.positions = values_of<Position>(context, CTM_VERTICES);
  if (ctmGetInteger(context, CTM_HAS_NORMALS) == CTM_TRUE) {
    mesh.normals = values_of<Normal>(context, CTM_NORMALS);
  }
  read_uv_maps(context, source, mesh);
  read_attribute_maps(context, mesh);
  if (ctmGetString(context, CTM_FILE_COMMENT) != nullptr) source.pass_over("comments");
  source.pass_over("bytes after the mesh", source.bytes().size() - layout.end);
  const std::span indices(ctmGetIntegerArray(context, CTM_INDICES),
                          std::size_t{3} * ctmGetInteger(context, CTM_TRIANGLE_COUNT));
  return finish_decoded(source, std::move(mesh), {indices.begin(), indices.end()});
}

#else

Result<Mesh> read_ctm(Source& source) {
  return built_without(source, "OpenCTM", "TRILACE_OPENCTM");
}

#endif

}  // namespace trilace::io
