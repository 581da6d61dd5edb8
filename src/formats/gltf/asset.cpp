#include "formats/gltf/asset.h"

#include <fmt/core.h>

#include <map>

#include "formats/common/linked_files.h"
#include "formats/gltf/accessors.h"
#include "formats/gltf/container.h"
#include "formats/gltf/extensions.h"
#include "formats/gltf/meshopt.h"
#include "formats/gltf/read/draco.h"
#include "formats/gltf/uri.h"

namespace trilace::io::gltf {
namespace {

namespace fs = std::filesystem;

/// Loads a buffer when a view first needs it.
class Buffers {
 public:
  Buffers(Source& source, Asset& asset, FileContents binary_chunk)
      : source_(source),
        asset_(asset),
        binary_chunk_(std::move(binary_chunk)),
        loaded_(asset.model.root["buffers"].size()) {}

  /// The bytes that a view, or its meshopt extension, names.
  FileContents slice(const Json& holder) {
    const Json& buffers = asset_.model.root["buffers"];
    const std::size_t id = holder.need("buffer").index_in(buffers);
    if (!loaded_[id].owner) loaded_[id] = load_buffer(buffers.items()[id], id);
    const std::string_view bytes = loaded_[id].bytes;
    const std::size_t offset = holder["byteOffset"].whole_or(0);
    const std::size_t length = holder.need("byteLength").whole();
    if (offset + length > bytes.size()) {
      throw_error(holder, fmt::format("{} bytes from byte {} do not fit in a buffer of {} bytes",
                                      length, offset, bytes.size()));
    }
    asset_.budget.spend(holder, length, 1);
    return {bytes.substr(offset, length), loaded_[id].owner};
  }

 private:
  FileContents load_buffer(const Json& buffer, std::size_t id) {
    const Json& uri = buffer["uri"];
    if (!uri && (id != 0 || binary_chunk_.bytes.empty()))
      throw_error(buffer, "the buffer has no data");
    FileContents contents = binary_chunk_;
    if (uri) contents = is_data_uri(uri.text()) ? owned(decode_data_uri(uri)) : load_linked(uri);
    const Json& length = buffer.need("byteLength");
    if (length.whole() > contents.bytes.size()) {
      throw_error(length, fmt::format("{} bytes are declared but there are only {}", length.whole(),
                                      contents.bytes.size()));
    }
    contents.bytes = contents.bytes.substr(0, length.whole());
    return contents;
  }

  FileContents load_linked(const Json& uri) {
    if (has_scheme(uri.text())) {
      throw_error(uri, excerpt(uri.text()) + " is not a local file, and nothing is fetched");
    }
    const std::string path = path_of_uri(source_, uri.text());
    const std::optional<fs::path> file = find_linked_file(source_.files(), asset_.folder, path);
    if (!file) throw_error(uri, "there is no file " + excerpt(path), ErrorKind::file_system);
    if (!source_.may_bring_in(*file)) {
      throw_error(uri, outside_folder_cause(path));
    }
    FileContents& contents = files_[*file];
    if (!contents.owner) {
      Result<FileContents> loaded = source_.files().map(*file);
      if (!loaded) throw_error(uri, loaded.error().message, loaded.error().kind);
      contents = *std::move(loaded);
      asset_.budget.add_file(contents.bytes.size());
      source_.add_companion(contents);
    }
    return contents;
  }

  Source& source_;
  Asset& asset_;
  FileContents binary_chunk_;
  std::vector<FileContents> loaded_;
  std::map<fs::path, FileContents> files_;
};

void check_version(const Json& root) {
  const Json& version = root.need("asset").need("version");
  if (!version.text().starts_with("2.")) {
    throw_error(version, fmt::format("this is glTF {}; only 2.0 is read", excerpt(version.text())));
  }
  const Json& least = root["asset"]["minVersion"];
  if (least && least.text() != "2.0") {
    throw_error(least, fmt::format("glTF {} is needed; only 2.0 is read", excerpt(least.text())));
  }
}

bool has_plain_data(const Json& root, const Json& view, const Source& source) {
  const Json& buffer = view.need("buffer").item_in(root["buffers"]);
  const std::string_view uri = buffer["uri"].text();
  if (uri.empty()) return view["buffer"].whole() == 0 && meshopt_extension_of(buffer).empty();
  const fs::path folder = source.folder();
  return is_data_uri(uri) || find_linked_file(source.files(), folder, path_of_uri(source, uri));
}

void load_views(Source& source, Asset& asset, FileContents binary_chunk) {
  Buffers buffers(source, asset, std::move(binary_chunk));
  Json& root = asset.model.root;
  asset.model.views.reserve(root["bufferViews"].size());
  bool any_compressed = false;
  for (std::size_t i = 0; i < root["bufferViews"].size(); ++i) {
    Json& json = root.edit("bufferViews", i);
    View& view = asset.model.views.emplace_back();
    view.stride = json["byteStride"].whole_or(0);
    if (view.stride > 256) throw_error(json["byteStride"], "the stride is too long");
    const std::string_view meshopt = meshopt_extension_of(json);
    if (meshopt.empty() || (!is_required(root, meshopt) && has_plain_data(root, json, source))) {
      view.data = buffers.slice(json);
      remove_extension(json, meshopt);
    } else {
      view.compressed = buffers.slice(json["extensions"][meshopt]);
      decode_meshopt(json, view, asset.budget);
      any_compressed = true;
    }
  }
  for (const std::string_view name : meshopt_extensions) {
    if (!any_compressed && unlist_extension(root, name)) asset.decompressed.push_back(name);
  }
}

}  // namespace

void load_asset(Source& source, Asset& asset) {
  asset.path = source.path();
  asset.folder = source.folder();
  asset.links = source.links();
  asset.budget.add_file(source.bytes().size());
  FileContents binary_chunk = read_container(source, asset.model);
  const Json& root = asset.model.root;
  check_version(root);
  // It may be why a buffer cannot be read.
  find_unknown_requirement(root);
  load_views(source, asset, std::move(binary_chunk));
  decode_draco(asset);
  index_asset(asset);
}

void index_asset(Asset& asset) {
  const Json& root = asset.model.root;
  asset.first_aliases = find_first_aliases(asset.model);
  asset.primitives = read_primitives(root);
  asset.unknown_requirement = find_unknown_requirement(root);
}

}  // namespace trilace::io::gltf
