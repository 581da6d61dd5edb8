#include "formats/obj/mtl_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "core/try.h"
#include "formats/common/comments.h"
#include "formats/common/link_finder.h"
#include "formats/common/linked_files.h"
#include "formats/common/names.h"
#include "formats/common/writing.h"
#include "formats/obj/mtl_library.h"
#include "formats/obj/mtl_statements.h"
#include "os/text.h"

namespace trilace::io {
namespace {

namespace fs = std::filesystem;

struct Library {
  /// As the OBJ file spells it.
  std::string_view name;
  fs::path path;
  bool is_found = false;
};

/// Unless it `searches`, the name must be right as it stands.
Library find_library(std::string_view name, const Source& obj, bool searches) {
  const std::string_view bare = without_quotes(name);
  for (std::string spelling : {std::string(bare), unescape_name(bare)}) {
    if (searches) spelling = obj.locate(spelling);
    if (find_linked_file(obj.files(), obj.folder(), spelling)) {
      return {name, linked_path(obj.files(), obj.folder(), spelling), true};
    }
  }
  return {name, linked_path(obj.files(), obj.folder(), bare)};
}

// An mtllib line names one file, perhaps with spaces, or several without.
std::vector<Library> libraries_on(std::string_view line, const Source& obj) {
  if (line.empty()) return {};
  // The tail of "a.mtl maps/b.mtl" is only its second name.
  const bool has_several = lower_case(std::string(line)).find(".mtl ") != std::string::npos;
  const Library whole = find_library(line, obj, !has_several);
  std::vector<Library> words;
  for (std::string_view rest = line; !whole.is_found && !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t"));
    rest = trimmed(rest.substr(word.size()));
    words.push_back(find_library(word, obj, true));
  }
  return std::ranges::any_of(words, &Library::is_found) ? words : std::vector{whole};
}

/// As "ship.mtl" and "ship-2.mtl" are for "ship.obj".
bool is_own_library(const Library& library, const Source& obj) {
  const std::string name = lower_case(library.path.filename().string());
  const std::string stem = lower_case(obj.path().stem().string());
  return name.starts_with(stem + '.') || name.starts_with(stem + '-');
}

/// Null if it cannot be read. Only one that other files may share is kept for the run.
std::shared_ptr<const MtlLibrary> open_library(const Library& library, const Source& obj) {
  if (!library.is_found) return nullptr;
  return is_own_library(library, obj) ? MtlLibrary::open(obj.files(), library.path)
                                      : obj.links()->shared_library(obj.files(), library.path);
}

/// What follows the keyword on each line that starts with it. Geometry has few letters, so looking
/// for the first one passes it much faster than reading it would.
std::set<std::string_view> arguments_of(std::string_view keyword, std::string_view text,
                                        const Source& obj) {
  std::set<std::string_view> arguments;
  for (const char first : {keyword[0], static_cast<char>(keyword[0] ^ 0x20)}) {
    for (std::size_t at = text.find(first); at != text.npos; at = text.find(first, at + 1)) {
      const std::size_t before = text.substr(0, at).find_last_not_of(" \t");
      if (before != text.npos && !is_line_break(text[before])) continue;
      TextCursor line(obj, text.substr(at), /*joins_lines=*/true);
      if (line.read_keyword(keyword)) arguments.insert(line.read_rest());
    }
  }
  return arguments;
}

std::set<std::string> materials_used_in(std::string_view text, const Source& obj) {
  std::set<std::string> used;
  for (const std::string_view name : arguments_of("usemtl", text, obj)) {
    used.insert(unescape_name(name));
  }
  return used;
}

/// `asset` is the OBJ file, or else the library itself.
void add_images_of(const MtlLibrary::Definition& definition, const MtlLibrary& library,
                   const Source& asset, std::vector<NamedFile>& files) {
  for (const std::string& image : definition.images) {
    TextureMap texture{.path = image};
    asset.links()->link(asset.files(), library.source().folder(), asset.folder(), texture);
    files.push_back({.path = linked_path(asset.files(), texture.folder, texture.path),
                     .name = texture.path,
                     .folder = texture.folder});
  }
}

void add_all_images_of(const MtlLibrary& library, const Source& asset,
                       std::vector<NamedFile>& files) {
  add_images_of(library.head(), library, asset, files);
  for (const MtlLibrary::Definition& definition : library.definitions()) {
    add_images_of(definition, library, asset, files);
  }
}

class LibraryReader {
 public:
  LibraryReader(Source& obj, MeshBuilder& builder) : obj_(obj), builder_(builder) {}

  void read_line(std::string_view line) {
    for (const Library& library : libraries_on(line, obj_)) {
      const bool is_outside = library.is_found && !obj_.may_bring_in(library.path);
      if ((library.is_found && !is_outside && read_once(library)) ||
          !unread_.insert(library.name).second) {
        continue;
      }
      obj_.preamble().unread_libraries.push_back(
          {std::string(library.name), library.path, is_outside, files_.empty()});
    }
  }

  // The file itself loses nothing by it, and so may still be rewritten in place.
  void warn_of_unread_files(bool are_outside) {
    const auto& all = obj_.preamble().unread_libraries;
    const auto kind = &Preamble::UnreadLibrary::is_outside;
    const auto count = std::ranges::count(all, are_outside, kind);
    if (count == 0) return;
    const std::string_view name = without_quotes(std::ranges::find(all, are_outside, kind)->name);
    const std::string more = count > 1 ? fmt::format(" and {} more", count - 1) : "";
    obj_.warn(
        are_outside
            ? fmt::format("materials keep only their names, since the material file {}{}",
                          outside_folder_cause(name), count > 1 ? " (this one" + more + ")" : "")
            : fmt::format("cannot read the material file {}{}; materials keep only their names",
                          excerpt(name), more));
  }

  // Often one of the two files was saved again in another encoding.
  void warn_of_undefined_materials() {
    const std::vector<Material>& materials = builder_.mesh().materials;
    const std::size_t count = materials.size() - defined_.size();
    if (files_.empty() || !unread_.empty() || count == 0) return;
    std::uint32_t first = 0;
    while (defined_.contains(first)) ++first;
    obj_.warn(fmt::format("no material file defines {}{}", excerpt(materials[first].name),
                          count > 1 ? fmt::format(" and {} more", count - 1) : ""));
  }

 private:
  bool read_once(const Library& named) {
    if (!files_.insert(obj_.files().resolve(named.path)).second) return true;
    const std::shared_ptr<const MtlLibrary> library = open_library(named, obj_);
    if (!library) return false;
    std::string& comments = obj_.preamble().library_comments;
    if (comments.find(library->comments()) == std::string::npos) comments += library->comments();
    if (is_own_library(named, obj_)) {
      for (const auto& definition : library->definitions())
        builder_.named_material_id(definition.name);
    }
    std::size_t strays = library->stray_statements();
    std::vector<Material>& materials = builder_.mesh().materials.edit();
    for (std::uint32_t id = 0; id < materials.size(); ++id) {
      const MtlLibrary::Definition* const definition = library->find(materials[id].name);
      if (definition == nullptr) continue;
      // The first definition of a name holds.
      if (!defined_.insert(id).second) {
        strays += definition->statements;
        continue;
      }
      TextCursor text(library->source(), definition->text);
      text.next_line();
      read_mtl_statements(text, library->source(), materials[id]);
      for (TextureMap& texture : materials[id].textures) {
        obj_.links()->link(obj_.files(), folder_of(obj_.files(), named.path), obj_.folder(),
                           texture);
      }
    }
    obj_.pass_over("lines of a material file that are outside a material or redefine one", strays);
    return true;
  }

  Source& obj_;
  MeshBuilder& builder_;
  std::set<fs::path> files_;
  std::set<std::uint32_t> defined_;
  std::set<std::string_view> unread_;
};

void write_mtl(Files& files, std::span<const Material> materials, const fs::path& path,
               const CompanionPath& path_of, Sink& out) {
  const auto name_of = [&](const TextureMap& texture) {
    const std::string name = texture_path_from(files, texture, path);
    const fs::path file = path.parent_path() / path_text(name);
    const fs::path other = path_of(file);
    return other == file ? name : other.filename().string();
  };
  for (std::size_t i = 0; i < materials.size(); ++i) {
    out.print(i == 0 ? "" : "\n", "newmtl ", escape_name(materials[i].name), '\n');
    print_mtl_statements(materials[i], name_of, out);
  }
}

/// Adds embedded images to the set, and returns the materials with their paths.
Result<std::vector<Material>> write_images(std::vector<Material> materials,
                                           const std::filesystem::path& path, OutputSet& output) {
  std::map<const char*, std::string> names;
  for (Material& material : materials) {
    for (TextureMap& texture : material.textures) {
      if (!texture.is_embedded()) continue;
      const auto [bytes, owner] = std::exchange(texture.image, {});
      const auto [name, is_new] =
          names.try_emplace(bytes.data(), fmt::format("{}_image{}{}", path.stem().string(),
                                                      names.size(), image_extension_of(bytes)));
      if (is_new) {
        TRILACE_TRY(const fs::path file,
                    output.add_shared(path, path.parent_path() / name->second, {bytes, owner}));
        name->second = file.filename().string();
      }
      texture.path = name->second;
      texture.folder.clear();
    }
  }
  return materials;
}

/// Keeps the new library off their names. A copy of an OBJ file is a copy of its library too, so
/// that is refused for one outside the folder, as it is for a buffer.
Result<void> allow_for_unread_libraries(const fs::path& path, OutputSet& output) {
  for (const Preamble::UnreadLibrary& unread : output.preamble().unread_libraries) {
    if (unread.is_outside && !output.is_in_place(path)) {
      return Error{ErrorKind::bad_input,
                   fmt::format("{}: the material file {}", path.string(),
                               outside_folder_cause(without_quotes(unread.name)))};
    }
    if (output.files().is_same_file(unread.path.parent_path(), folder_of(output.files(), path))) {
      output.withhold(path.parent_path() / unread.path.filename());
    }
  }
  return {};
}

}  // namespace

void read_material_libraries(std::span<const std::string_view> mtllib_lines, Source& obj,
                             MeshBuilder& builder) {
  LibraryReader reader(obj, builder);
  for (const std::string_view line : mtllib_lines) reader.read_line(line);
  reader.warn_of_unread_files(/*are_outside=*/false);
  reader.warn_of_unread_files(/*are_outside=*/true);
  reader.warn_of_undefined_materials();
}

bool defines_nameless_material(std::string_view mtllib_line, const Source& obj) {
  return std::ranges::any_of(libraries_on(mtllib_line, obj), [&](const Library& named) {
    const auto library = obj.may_bring_in(named.path) ? open_library(named, obj) : nullptr;
    return library && library->find("") != nullptr;
  });
}

Result<Sink*> start_obj_file(const fs::path& path, const std::string& heading,
                             const std::vector<Material>& materials,
                             std::span<const std::string> names, OutputSet& output) {
  const Preamble& preamble = output.preamble();
  TRILACE_CHECK(allow_for_unread_libraries(path, output));
  const bool names_unread = !preamble.unread_libraries.empty() && output.is_in_place(path);
  std::vector<Material> defined;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) continue;
    // An empty definition would hide the one in a library that was not read.
    if (names_unread && has_only_name(materials[i])) continue;
    defined.emplace_back(materials[i]).name = names[i];
  }
  fs::path library;
  if (!defined.empty()) {
    TRILACE_TRY(const std::vector<Material> placed, write_images(std::move(defined), path, output));
    const auto print = [&](Sink& out, const CompanionPath& path_of) {
      print_hash_comments(preamble.library_comments, out);
      write_mtl(output.files(), placed, path, path_of, out);
    };
    TRILACE_TRY(library,
                output.add_companion(path, fs::path(path).replace_extension(".mtl"), print));
  }
  return output.add(path, [&](Sink& out, const CompanionPath& path_of) {
    const auto print_unread = [&](bool are_leading) {
      for (const Preamble::UnreadLibrary& unread : preamble.unread_libraries) {
        if (!names_unread || unread.is_leading != are_leading) continue;
        out.print("mtllib ", on_one_line(unread.name), '\n');
      }
    };
    print_hash_comments(preamble.comments, out);
    out.print(heading);
    print_unread(true);
    if (!library.empty()) {
      out.print("mtllib ", escape_name(path_of(library).filename().string()), '\n');
    }
    print_unread(false);
  });
}

std::vector<NamedFile> files_named_in_mtl(Files& files, const fs::path& path) {
  std::vector<NamedFile> images;
  const auto library = is_file(files, path) ? MtlLibrary::open(files, path) : nullptr;
  if (library) add_all_images_of(*library, library->source(), images);
  return images;
}

std::vector<NamedFile> files_named_in_obj(Source& obj) {
  std::vector<NamedFile> files;
  const Result<std::string_view> text = obj.text();
  if (!text) return files;
  std::optional<std::set<std::string>> used;
  for (const std::string_view line : arguments_of("mtllib", *text, obj)) {
    for (const Library& named : libraries_on(line, obj)) {
      files.push_back({named.path, std::string(named.name), NamedFile::Role::material_library});
      const std::shared_ptr<const MtlLibrary> library = open_library(named, obj);
      if (!library || !library->has_images()) continue;
      if (is_own_library(named, obj)) {
        add_all_images_of(*library, obj, files);
        continue;
      }
      if (!used) used = materials_used_in(*text, obj);
      for (const std::string& name : *used) {
        if (const auto* const definition = library->find(name)) {
          add_images_of(*definition, *library, obj, files);
        }
      }
    }
  }
  return files;
}

bool has_unused_materials(const fs::path& path, Source& obj, std::string_view replacement) {
  const Result<std::string_view> text = obj.text();
  const std::shared_ptr<const MtlLibrary> library = MtlLibrary::open(obj.files(), path);
  if (!text || !library || library->head().statements != 0) return true;
  std::set<std::string> used = materials_used_in(*text, obj);
  const FileContents padded = padded_contents(replacement);
  const MtlLibrary written(library->source(), padded.bytes);
  std::set<std::string_view> kept;
  for (const auto& definition : written.definitions()) kept.insert(definition.text);
  // Only the first definition of a name is used.
  return std::ranges::any_of(library->definitions(), [&](const MtlLibrary::Definition& old) {
    return used.erase(old.name) == 0 && !kept.contains(old.text);
  });
}

}  // namespace trilace::io
