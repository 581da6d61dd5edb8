#include "formats/gltf/write/streams.h"

#include "core/first_seen.h"
#include "formats/meshopt/codec.h"

namespace trilace::io::gltf {

/// Finds a code by the first `size` bytes of its value. The rest are padding.
class StreamGatherer::Codebook {
 public:
  Codebook(const FilterCodes& filtered, std::size_t size)
      : filtered_(filtered), size_(size), seen_(filtered.codes.bytes.size() / filtered.stride, {}) {
    for (std::uint32_t id = 0; id < filtered.codes.bytes.size() / filtered.stride; ++id) {
      const std::string_view value = value_of(id);
      seen_.find_or_add(hash_of(value), id,
                        [&](std::uint32_t other) { return value_of(other) == value; });
    }
  }

  /// Replaces the element at `element`. False if it has no code.
  bool encode(char* element) const {
    const std::string_view value(element, size_);
    const auto id =
        seen_.find(hash_of(value), [&](std::uint32_t other) { return value_of(other) == value; });
    if (id) filtered_.codes.bytes.copy(element, filtered_.stride, *id * filtered_.stride);
    return id.has_value();
  }

 private:
  static std::uint64_t hash_of(std::string_view value) {
    std::uint64_t word = 0;
    for (const char byte : value) word = std::rotl(word, 11) ^ static_cast<std::uint8_t>(byte);
    return mix_hash(0, word);
  }

  std::string_view value_of(std::uint32_t id) const {
    return {&filtered_.values.bytes[id * filtered_.stride], size_};
  }

  const FilterCodes& filtered_;
  std::size_t size_;
  FirstSeen seen_;
};

meshopt::Filter StreamGatherer::restore_codes(const Run& run, std::size_t stride,
                                              std::string& elements) {
  const FilterCodes* const filtered = model_.views[run.view].filtered.get();
  if (filtered == nullptr || compression_ == Compression::none || filtered->stride != stride ||
      round_up(run.size, 4) != stride || elements.size() != run.count * stride ||
      (filtered->filter == meshopt::Filter::color && compression_ != Compression::meshopt_khr)) {
    return meshopt::Filter::none;
  }
  std::shared_ptr<Codebook>& codebook = codebooks_[{run.view, run.size}];
  if (!codebook) codebook = std::make_shared<Codebook>(*filtered, run.size);
  std::string codes = elements;
  for (std::size_t at = 0; at < codes.size(); at += stride) {
    if (!codebook->encode(&codes[at])) return meshopt::Filter::none;
  }
  elements = std::move(codes);
  return filtered->filter;
}

StreamGatherer::Place StreamGatherer::place(const StreamFormat& format, std::string elements) {
  elements.resize(round_up(elements.size(), format.stride));
  const std::size_t hash = std::hash<std::string>()(elements);
  const auto [begin, end] = known_.equal_range(hash);
  for (const auto& [key, known] : std::ranges::subrange(begin, end)) {
    const Stream& stream = streams[known.stream];
    if (stream.format == format &&
        stream.elements.compare(known.offset, elements.size(), elements) == 0) {
      return known;
    }
  }
  const auto [number, is_new] = numbers_.try_emplace(format, streams.size());
  if (is_new) streams.push_back({format});
  std::string& all = streams[number->second].elements;
  const Place added{number->second, all.size()};
  all.append(elements);
  known_.emplace(hash, added);
  return added;
}

StreamGatherer::Place StreamGatherer::add_indices(const Json& accessor, const AccessorUse& use) {
  const Elements elements =
      index_elements(indices_of(read_elements(model_, accessor, budget_)), ScalarType::uint16);
  const StreamMode mode = use.is_only_triangles ? StreamMode::triangles : StreamMode::indices;
  Place added =
      place({index_target, mode, meshopt::Filter::none, elements.shape.size()},
            {reinterpret_cast<const char*>(elements.bytes.data()), elements.bytes.size()});
  added.type = elements.shape.type;
  return added;
}

StreamGatherer::Place StreamGatherer::add(const Json& accessor, Role role, const AccessorUse& use) {
  if (role == Role::dense && use.is_only_indices) return add_indices(accessor, use);
  const Run run = *locate(model_, accessor, role);
  StreamFormat format{.target = role == Role::dense ? use.target : 0,
                      .kind = role == Role::sparse_indices ? "" : use.kind};
  // Only vertices are padded. Other elements run on through the codec's words.
  const std::size_t stride = format.target == vertex_target ? round_up(run.size, 4) : run.size;
  format.stride = stride % 4 == 0 ? stride : 4;
  if ((role == Role::sparse_indices || format.target == index_target) &&
      (stride == 2 || stride == 4)) {
    format.mode = StreamMode::indices;
    format.stride = stride;
  }
  budget_.spend(accessor, run.count, stride);
  std::string elements(run.count * stride, '\0');
  const std::string_view data = model_.views[run.view].data.bytes.substr(run.offset);
  for (std::size_t i = 0; i < run.count; ++i) {
    std::memcpy(&elements[i * stride], &data[i * run.stride], run.size);
  }
  if (format.mode == StreamMode::attributes)
    format.filter = restore_codes(run, format.stride, elements);
  return place(format, std::move(elements));
}

}  // namespace trilace::io::gltf
