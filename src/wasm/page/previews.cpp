// three.js draws any file from a GLB of it. A PlayStation model comes with its video memory.

#include "core/try.h"
#include "formats/common/linked_files.h"
#include "formats/formats.h"
#include "formats/ps1/preview.h"
#include "ps1/display/vram.h"
#include "render/material_images.h"
#include "trilace/ps1_looks.h"
#include "wasm/page/calls.h"
#include "wasm/page/host.h"

namespace trilace::wasm {
namespace {

/// glTF holds no BMP or GIF, but a browser draws them. A map with no folder is written as a link.
void link_browser_images(Mesh& mesh, bool outside_files) {
  for (Material& material : mesh.materials.edit()) {
    for (TextureMap& map : material.textures) {
      const auto file = io::find_texture_file(system_files(), map, outside_files);
      if (!file || !*file) continue;
      const Result<FileContents> image = system_files().load(**file);
      if (!image || !render::is_image(image->bytes) ||
          !io::image_type_of(image->bytes).media_type.empty())
        continue;
      map.path = (*file)->string();
      map.folder.clear();
    }
  }
}

void give_block(const char* list, const ps1::Block& block, unsigned bits) {
  begin_item(list);
  give_number("x", block.x);
  give_number("y", block.y);
  give_number("width", block.width);
  give_number("height", block.height);
  give_number("bits", bits);
  give("halfwords", "Uint16Array", block.halfwords);
  end_item();
}

Result<void> give_preview() {
  TRILACE_TRY(const pipeline::OpenEnvironment environment, take_environment());
  const std::filesystem::path input = take_text("input");
  const std::filesystem::path glb = take_text("preview");
  TRILACE_TRY(const FileFormat format, format_of(input));
  if (!format.is_ps1) {
    TRILACE_TRY(Scene scene, read_scene(input, environment.reading()));
    TRILACE_TRY(const auto warnings,
                write_preview(std::move(scene), glb, environment.outside_files));
    give_texts("warnings", warnings);
    return {};
  }
  TRILACE_TRY(const io::Ps1Preview preview,
              io::write_ps1_preview(input, environment.reading(), glb));
  give_number("isPs1", 1);
  give_number("missingTextures", static_cast<double>(preview.missing_textures));
  for (const ps1::Tim& image : preview.images) {
    if (image.name_hash) continue;
    give_block("images", image.pixels, image.bits);
    if (image.cluts) give_block("cluts", *image.cluts, image.bits);
  }
  return {};
}

/// "halfwords" are "width" to a row, and have so many "bits" a texel. "clut" may be empty.
void give_vram_picture() {
  const auto number = [](const char* name) {
    return static_cast<std::uint16_t>(take_array<double>(name).at(0));
  };
  ps1::Tim image{number("bits"),
                 {.width = number("width"), .halfwords = take_array<std::uint16_t>("halfwords")}};
  image.pixels.height =
      static_cast<std::uint16_t>(image.pixels.halfwords.size() / image.pixels.width);
  if (const auto clut = take_array<std::uint16_t>("clut"); !clut.empty())
    image.cluts = {0, 0, static_cast<std::uint16_t>(clut.size()), 1, clut};
  Picture picture = ps1::picture_of(image);
  // As in a model's textures, the alpha tells which texels blend.
  for (std::size_t i = 0; i < picture.pixels.size(); ++i) {
    const std::uint16_t halfword = image.pixels.halfwords[i * image.bits / 16];
    const unsigned value = ps1::display::value_in(halfword, static_cast<unsigned>(i), image.bits);
    const unsigned color = image.cluts ? image.cluts->halfwords.at(value) : value;
    if ((color & ps1::display::stp_bit) != 0) picture.pixels[i][3] = 128;
  }
  give_number("width", picture.width);
  give("pixels", "Uint8ClampedArray", picture.pixels);
}

}  // namespace

Result<std::vector<std::string>> write_preview(Scene scene, const std::filesystem::path& glb,
                                               bool outside_files) {
  const std::filesystem::path input = take_text("input");
  const MaterialList materials = scene.meshes.empty() ? MaterialList() : scene.meshes[0].materials;
  TRILACE_TRY(render::MaterialImages images,
              render::gather_images(materials, input.string(), system_files(), outside_files));
  const GltfOptions plain{.compression = Compression::none};
  if (io::find_format(input)->is_gltf) {
    // Its reader has told of the missing images.
    images.warnings.clear();
  } else {
    for (Mesh& mesh : scene.meshes) link_browser_images(mesh, outside_files);
  }
  TRILACE_TRY(scene, scene_for(std::move(scene), *io::find_format(glb), plain));
  TRILACE_CHECK(write_scene(scene, glb, {.outside_files = true, .gltf = plain}));
  return std::move(images.warnings);
}

void TRILACE_EXPORT(preview)() { finish(give_preview()); }

void TRILACE_EXPORT(vram_picture)() { give_vram_picture(); }

}  // namespace trilace::wasm
