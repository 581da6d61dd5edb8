#include "binding.h"
#include "trilace/lace_file.h"
#include "trilace/scan.h"

namespace trilace::python {
namespace {

nb::tuple load_mesh(const Path& path, bool outside_files, unsigned threads) {
  LoadedMesh loaded = run(threads, [&](const Context& context) {
    return read_mesh(path, {outside_files, context.executor});
  });
  return nb::make_tuple(std::move(loaded.mesh), messages_of(loaded.warnings));
}

nb::tuple save_mesh(const Mesh& mesh, const Path& path, bool overwrite,
                    std::optional<Encoding> encoding, bool outside_files) {
  const WrittenFiles written = run(1, [&](const Context&) {
    return write_mesh(mesh, path,
                      {.overwrite = overwrite,
                       .encoding = encoding.value_or(Encoding::usual),
                       .outside_files = outside_files,
                       .is_encoding_chosen = encoding.has_value()});
  });
  return nb::make_tuple(written.paths, texts_of(written.not_kept));
}

nb::tuple open_file(const Path& path, std::size_t budget, bool adapts, bool outside_files,
                    unsigned threads) {
  QueryableFile file = run(threads, [&](const Context& context) {
    return open_for_queries(path, {.memory_budget = budget, .adapts = adapts},
                            {outside_files, context.executor}, context);
  });
  return nb::make_tuple(std::move(file.lace), messages_of(file.warnings));
}

nb::tuple pack_paths(const std::vector<Path>& inputs, const Path& output,
                     const PackOptions& options, bool overwrite, bool outside_files,
                     std::size_t memory, const Path& temporary_folder, unsigned threads) {
  const PackedFiles packed = run(threads, [&](const Context& context) {
    return pack_files(inputs, output,
                      {.pack = options,
                       .read = {outside_files, context.executor},
                       .overwrite = overwrite,
                       .memory = memory,
                       .temporary_folder = temporary_folder},
                      context);
  });
  return nb::make_tuple(nb::make_tuple(packed.contents.triangles, packed.collapsed, packed.dropped,
                                       packed.contents.max_error),
                        messages_of(packed.warnings), texts_of(packed.written.not_kept));
}

nb::tuple scan_paths(const std::vector<Path>& paths, const std::optional<Path>& extract_to,
                     bool overwrite, bool outside_files, bool is_lenient, unsigned threads) {
  ScanOptions options{extract_to, overwrite, outside_files};
  options.is_lenient = is_lenient;
  ScanResult result =
      run(threads, [&](const Context& context) { return scan_files(paths, options, context); });
  nb::list hits;
  for (const ScanHit& hit : result.hits) {
    std::vector<std::string> textures;
    std::vector<std::string> guesses;
    for (const ps1::ImageUse& image : hit.images_used) {
      textures.push_back(image.name);
      if (image.is_guess) guesses.push_back(image.name);
    }
    hits.append(nb::make_tuple(hit.source, hit.member ? text_of(*hit.member) : nb::none(),
                               hit.offset, hit.length, std::string(ps1::name_of(hit.format)),
                               hit.triangles, hit.files, texts_of(hit.missing_textures),
                               texts_of(textures), texts_of(guesses), hit.duplicate_of, hit.flaw));
  }
  result.warnings.insert(result.warnings.end(), result.near_misses.begin(),
                         result.near_misses.end());
  return nb::make_tuple(hits, messages_of(result.warnings), messages_of(result.errors));
}

}  // namespace

void bind_files(nb::module_& module) {
  nb::enum_<Encoding>(module, "Encoding")
      .value("binary", Encoding::usual)
      .value("ascii", Encoding::ascii)
      .value("big_endian", Encoding::big_endian);
  module.def("load", load_mesh);
  module.def("save", save_mesh, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("open_file", open_file);
  module.def("pack_files", pack_paths);
  module.def("scan", scan_paths, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg());
}

}  // namespace trilace::python
