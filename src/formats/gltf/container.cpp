#include "formats/gltf/container.h"

#include <fmt/core.h>

#include "formats/common/linked_files.h"
#include "formats/common/text_cursor.h"
#include "formats/gltf/meshopt.h"
#include "formats/gltf/uri.h"
#include "os/text.h"

namespace trilace::io::gltf {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view glb_magic = "glTF";
constexpr std::string_view json_type = "JSON";
constexpr std::string_view binary_type{"BIN\0", 4};
constexpr std::size_t header_size = 12;
constexpr std::size_t chunk_header_size = 8;

/// Takes the next chunk off `rest`.
std::string_view take_chunk(std::string_view& rest, const Source& source) {
  const std::size_t size = load<std::uint32_t>(rest.data());
  if (size > rest.size() - chunk_header_size) {
    throw_error(source.error_at(
        rest.data(), fmt::format("a chunk of {} bytes is declared but only {} bytes follow", size,
                                 rest.size() - chunk_header_size)));
  }
  const std::string_view chunk = rest.substr(chunk_header_size, size);
  rest.remove_prefix(chunk_header_size + size);
  return chunk;
}

bool starts_chunk(std::string_view rest, std::string_view type) {
  return rest.size() >= chunk_header_size && rest.substr(4, 4) == type;
}

FileContents read_glb(const Source& source, Model& model) {
  ByteReader header = source.byte_reader();
  or_throw(header.read_u32("signature"));
  if (const std::uint32_t version = or_throw(header.read_u32("version")); version != 2) {
    throw_error(header.error_at(4, fmt::format("this is GLB version {}; only 2 is read", version)));
  }
  const std::size_t length = or_throw(header.read_u32("length"));
  if (length > source.bytes().size() || length < header_size) {
    throw_error(header.error_at(8, fmt::format("{} bytes are declared but the file has {}", length,
                                               source.bytes().size())));
  }
  std::string_view rest = source.bytes().substr(header_size, length - header_size);
  if (!starts_chunk(rest, json_type)) throw_error(header.error_at(12, "the JSON chunk is missing"));
  const std::string_view json = take_chunk(rest, source);
  model.root = parse_json(json, source);
  drop_pages(source.share(json));
  const std::string_view binary = starts_chunk(rest, binary_type) ? take_chunk(rest, source) : "";
  if (rest.size() >= chunk_header_size) model.further_chunks = source.share(rest);
  return source.share(binary);
}

/// The one real buffer: where each run of bytes starts, and its padded size.
struct Layout {
  std::vector<std::pair<std::size_t, std::string_view>> runs;
  std::size_t size = 0;
  bool drops_buffer_properties = false;

  std::size_t add(std::string_view bytes, std::size_t alignment) {
    runs.emplace_back(round_up(size, alignment), bytes);
    size = runs.back().first + round_up(bytes.size(), 4);
    return runs.back().first;
  }

  void write(Sink& out) const {
    std::size_t at = 0;
    for (const auto& [start, bytes] : runs) {
      out.print(std::string(start - at, '\0'), bytes);
      at = start + bytes.size();
    }
    out.print(std::string(size - at, '\0'));
  }
};

void place(Json& holder, int buffer, std::size_t offset, std::size_t length) {
  holder.set("buffer", buffer);
  if (offset != 0 || holder["byteOffset"]) holder.set("byteOffset", offset);
  holder.set("byteLength", length);
}

bool has_own_properties(const Json& buffer) {
  return buffer["name"] || buffer["extras"] ||
         (buffer["extensions"] && meshopt_extension_of(buffer).empty());
}

Layout lay_out(Model& model) {
  Layout layout;
  layout.runs.reserve(model.views.size());
  // Compressed views lie in a second buffer, which has a size and no data.
  std::size_t fallback_size = 0;
  std::string_view meshopt;
  for (std::size_t i = 0; i < model.views.size(); ++i) {
    Json& json = model.root.edit("bufferViews", i);
    const std::string_view data = model.views[i].data.bytes;
    const std::string_view compressed = model.views[i].compressed.bytes;
    if (compressed.empty()) {
      // Extensions keep 64-bit numbers in views.
      const std::size_t alignment = json["byteOffset"].whole_or(0) % 8 == 0 ? 8 : 4;
      place(json, 0, layout.add(data, alignment), data.size());
      continue;
    }
    meshopt = meshopt_extension_of(json);
    place(json.edit("extensions").edit(meshopt), 0, layout.add(compressed, 4), compressed.size());
    place(json, 1, fallback_size, data.size());
    fallback_size += round_up(data.size(), 4);
  }

  Json first;
  for (const Json& buffer : model.root["buffers"].items()) {
    if (!first && layout.size != 0 && meshopt_extension_of(buffer).empty()) {
      first = buffer;
    } else if (has_own_properties(buffer)) {
      layout.drops_buffer_properties = true;
    }
  }
  if (layout.size == 0) {
    model.root.erase("buffers");
    return layout;
  }
  first.edit("byteLength") = layout.size;
  Json& buffers = model.root.edit("buffers") = Json();
  buffers.push(std::move(first));
  if (fallback_size != 0) {
    buffers.push(Json::object(
        {{"byteLength", fallback_size},
         {"extensions", Json::object({{meshopt, Json::object({{"fallback", true}})}})}}));
  }
  return layout;
}

std::size_t text_size_of(const Json& root) {
  std::size_t size = 0;
  root.dump(false, [&](std::string_view piece) { size += piece.size(); });
  return size;
}

void write_glb(Model& model, const Layout& layout, const fs::path& path, OutputSet& output) {
  if (layout.size != 0) model.root.edit("buffers", 0).erase("uri");
  // Printed twice, to spare the memory for all of its text.
  const std::size_t text_size = text_size_of(model.root);
  // The binary data then starts at a multiple of 8.
  constexpr std::size_t headers = header_size + (2 * chunk_header_size);
  const std::size_t json_size = round_up(headers + text_size, 8) - headers;
  const std::size_t length = headers + json_size + layout.size + model.further_chunks.bytes.size() -
                             (layout.size == 0 ? chunk_header_size : 0);
  if (length > UINT32_MAX) {
    throw_error({ErrorKind::too_large, path.string() + ": GLB holds at most 4 GiB; write .gltf"});
  }
  Sink& out = *or_throw(output.add(path));
  out.print(glb_magic);
  for (const std::size_t field : {std::size_t{2}, length, json_size}) {
    out.binary(static_cast<std::uint32_t>(field));
  }
  out.print(json_type);
  model.root.dump(false, [&](std::string_view piece) { out.print(piece); });
  out.print(std::string(json_size - text_size, ' '));
  if (layout.size != 0) {
    out.binary(static_cast<std::uint32_t>(layout.size));
    out.print(binary_type);
    layout.write(out);
  }
  out.print(model.further_chunks.bytes);
}

/// A URI that may name a companion.
struct Link {
  Json* uri;
  std::string text;
  fs::path file;
};

std::vector<Link> image_links(Json& root, const fs::path& path) {
  std::vector<Link> links;
  for (std::size_t i = 0; i < root["images"].size(); ++i) {
    const Json& uri = root["images"].items()[i]["uri"];
    if (!uri || is_data_uri(uri.text())) continue;
    links.push_back({&root.edit("images", i).edit("uri"), std::string(uri.text()),
                     path.parent_path() / path_text(percent_decoded(uri.text()))});
  }
  return links;
}

}  // namespace

FileContents read_container(Source& source, Model& model) {
  if (source.bytes().starts_with(glb_magic)) return read_glb(source, model);
  model.root = parse_json(or_throw(source.text()), source);
  drop_pages(source.share(source.bytes()));
  return {};
}

bool is_glb(const fs::path& path) { return is_keyword(path.extension().string(), ".glb"); }

std::size_t stored_size(Model model) {
  const std::size_t buffer_size = lay_out(model).size;
  return buffer_size + text_size_of(model.root);
}

void write_container(Model& model, const fs::path& path, OutputSet& output) {
  const Layout layout = lay_out(model);
  if (layout.drops_buffer_properties) {
    output.lose("names and extras of further buffers, which are joined to the first");
  }
  if (is_glb(path)) {
    write_glb(model, layout, path, output);
    return;
  }
  if (!model.further_chunks.bytes.empty()) output.lose("unknown GLB chunks");
  std::vector<Link> links = image_links(model.root, path);
  if (layout.size != 0) {
    const fs::path binary =
        or_throw(output.add_companion(path, fs::path(path).replace_extension(".bin"),
                                      [&](Sink& out, const CompanionPath&) { layout.write(out); }));
    Json& uri = model.root.edit("buffers", 0).edit("uri") = uri_of_path(binary.filename().string());
    links.push_back({&uri, std::string(uri.text()), binary});
  }
  or_throw(output.add(path, [&](Sink& out, const CompanionPath& path_of) {
    for (const Link& link : links) {
      const fs::path file = path_of(link.file);
      const std::string folder = link.text.substr(0, link.text.rfind('/') + 1);
      *link.uri = file == link.file ? link.text : folder + uri_of_path(file.filename().string());
    }
    model.root.dump(true, [&](std::string_view piece) { out.print(piece); });
    out.print('\n');
  }));
}

}  // namespace trilace::io::gltf
