// A `Mesh` as bytes and back, with nothing lost. Only the same version reads them.

#include <cstring>

#include "binding.h"
#include "trilace/mesh.h"

namespace trilace::python {
namespace {

/// One walk over the fields serves to write and to read. Writing changes nothing.
class MeshArchive {
 public:
  MeshArchive() = default;
  explicit MeshArchive(std::string_view bytes) : unread_(bytes), is_reading_(true) {}

  // A structured binding stops compiling when its type gains a field.
#define TRILACE_FIELDS(Type, ...) \
  void pass(Type& whole) {        \
    auto& [__VA_ARGS__] = whole;  \
    pass_all(__VA_ARGS__);        \
  }
  // NOLINTBEGIN(bugprone-macro-parentheses)
  TRILACE_FIELDS(Mesh, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
  TRILACE_FIELDS(CustomAttribute, a, b, c, d, e, f, g, h)
  TRILACE_FIELDS(PointLinePart, a, b, c, d, e)
  TRILACE_FIELDS(Group, a, b, c)
  TRILACE_FIELDS(Material, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  TRILACE_FIELDS(TextureMap, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  TRILACE_FIELDS(MaterialExtension, a, b)
  TRILACE_FIELDS(MtlStatements, a, b, c, d)
  // NOLINTEND(bugprone-macro-parentheses)
#undef TRILACE_FIELDS

  std::string written;

 private:
  void pass_all(auto&... fields) { (pass(fields), ...); }

  /// A mesh in Python has no meshlets.
  void pass(Part& part) {
    auto& [a, b, c, d, e, f, meshlet_sizes] = part;
    pass_all(a, b, c, d, e, f);
  }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  void pass(T& value) {
    pass_bytes(&value, sizeof value);
  }

  template <class T>
  void pass(std::optional<T>& value) {
    bool is_set = value.has_value();
    pass(is_set);
    if (is_set) pass(is_reading_ ? value.emplace() : *value);
  }

  void pass(std::string& text) { pass_list(text); }
  template <class T>
  void pass(std::vector<T>& items) {
    pass_list(items);
  }

  void pass(MaterialList& list) {
    pass(list.has_gltf_rules);
    pass(is_reading_ ? list.edit() : const_cast<std::vector<Material>&>(list.items()));
  }

  void pass(EmbeddedImage& image) {
    const auto bytes = std::make_shared<std::string>(image.bytes);
    pass(*bytes);
    if (is_reading_) image = {*bytes, bytes};
  }

  static void pass(std::shared_ptr<const MorphTargets>& targets) {
    if (targets) throw nb::type_error("a mesh with morph targets cannot be pickled");
  }

  template <class List>
  void pass_list(List& items) {
    std::uint64_t size = items.size();
    pass(size);
    if (is_reading_) {
      expect(size);
      items.resize(size);
    }
    if constexpr (std::is_trivially_copyable_v<typename List::value_type>) {
      pass_bytes(items.data(), std::span(items).size_bytes());
    } else {
      for (auto& item : items) pass(item);
    }
  }

  void pass_bytes(void* bytes, std::size_t size) {
    if (size == 0) return;
    if (is_reading_) {
      expect(size);
      std::memcpy(bytes, unread_.data(), size);
      unread_.remove_prefix(size);
    } else {
      written.append(static_cast<const char*>(bytes), size);
    }
  }

  void expect(std::uint64_t size) const {
    if (size > unread_.size()) raise_error({ErrorKind::bad_input, "the pickled mesh is cut short"});
  }

  std::string_view unread_;
  bool is_reading_ = false;
};

nb::bytes pickle_mesh(Mesh& mesh) {
  MeshArchive archive;
  archive.pass(mesh);
  return nb::bytes(archive.written.data(), archive.written.size());
}

Mesh unpickle_mesh(const nb::bytes& bytes) {
  Mesh mesh;
  MeshArchive({bytes.c_str(), bytes.size()}).pass(mesh);
  value_of(check_mesh(mesh));
  return mesh;
}

}  // namespace

void bind_pickling(nb::module_& module) {
  module.def("pickle_mesh", pickle_mesh);
  module.def("unpickle_mesh", unpickle_mesh);
}

}  // namespace trilace::python
