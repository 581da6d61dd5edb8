#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/gltf/quantize/quantize.h"
#include "pipeline/options.h"
#include "pipeline/rewrite.h"

namespace trilace::pipeline {
namespace {

bool set_fixed(std::string_view text, std::optional<FixedPoint>& target) {
  target.reset();
  const std::size_t point = text.find('.');
  if (point == std::string_view::npos) return text == "float";
  const auto integer_bits = parse_count(text.substr(0, point), 1, 32);
  const auto fraction_bits = parse_count(text.substr(point + 1), 0, 31);
  if (integer_bits && fraction_bits) target = FixedPoint{*integer_bits, *fraction_bits};
  return target && target->is_valid();
}

Option only_for(const std::vector<std::string_view>& extensions, RewriteRequest& target,
                Option option) {
  option.help = fmt::format("For {}: {}", fmt::join(extensions, ", "), option.help);
  const auto note = [&target, extensions, name = option.name] {
    target.restricted_options[name] = extensions;
  };
  return when_set(std::move(option), note);
}

Option header_only(RewriteRequest& target, Option option) {
  return only_for({".h"}, target, std::move(option));
}

/// Any of these turns quantizing on.
std::vector<Option> precision_options(std::optional<QuantizeOptions>& target) {
  const auto own = std::make_shared<QuantizeOptions>(target.value_or(QuantizeOptions{}));
  const auto is_on = std::make_shared<bool>(target.has_value());
  const auto bits_option = [](const char* name, const char* help, std::uint32_t& bits,
                              io::gltf::BitRange range) {
    return count_option(name, help, bits, range.least, range.most);
  };
  std::vector options{
      flag("quantize", "round vertices and animation, too little to see or to open a crack",
           *is_on),
      bits_option("position_bits", "one grid of 2^N points over all meshes' own bounds",
                  own->position_bits, io::gltf::position_bit_range),
      number_option("max_error", "DISTANCE", "how far a vertex may move", own->max_error,
                    Sign::positive),
      bits_option("uv_bits",
                  "round UVs to multiples of 2^-N (default 12, or more for repeated textures)",
                  own->uv_bits, io::gltf::uv_bit_range),
      bits_option("normal_bits", "for each component of a normal or a tangent (default 8)",
                  own->normal_bits, io::gltf::direction_bit_range),
      bits_option("color_bits", "for each channel (default 12, or 8 where that is exact)",
                  own->color_bits, io::gltf::color_bit_range),
      bits_option("rotation_bits", "for each component of an animated rotation (default {})",
                  own->rotation_bits, io::gltf::direction_bit_range),
      flag("float_positions",
           "round positions but keep them floats, so that no node or skin changes",
           own->float_positions)};
  for (Option& option : options)
    option = when_set(std::move(option), [&target, own, is_on] { target = *own; });
  return options;
}

std::vector<Option> gltf_options(RewriteRequest& target) {
  std::vector options{choice_option<Compression>(
      "compress", "meshopt compression, without loss (default: as the input has it)",
      target.compression,
      {{"meshopt", Compression::meshopt},
       {"meshopt-khr", Compression::meshopt_khr},
       {"none", Compression::none}})};
  append(options, precision_options(target.quantization));
  for (Option& option : options) option.help.insert(0, "For glTF: ");
  return options;
}

std::vector<Option> output_options(RewriteRequest& target) {
  HeaderOptions& header = target.header;
  const auto set_extension = [&target](std::string_view text) {
    target.extension = (text.starts_with('.') ? "" : ".") + std::string(text);
    return format_of("mesh" + target.extension).has_value();
  };
  const auto set_name = [&header](std::string_view text) { return !(header.name = text).empty(); };
  return {
      {"to", Option::Type::text, "EXTENSION",
       "For a folder: the format to write (default: each file's own)", set_extension},
      flag("split", "Cut a mesh of over 65,535 vertices into parts that 16-bit indices can hold",
           target.split),
      flag("allow_loss", "Rewrite a file in place even if some of its content is not kept",
           target.allow_loss),
      choice_option<Encoding>("encoding", "For PLY and STL (default binary)", target.encoding,
                              {{"binary", Encoding::usual},
                               {"ascii", Encoding::ascii},
                               {"big-endian", Encoding::big_endian}}),
      header_only(target,
                  yes_or_no("indexed", "whether draws use indices (default {})", header.indexed)),
      header_only(target,
                  {"fixed",
                   Option::Type::text,
                   "I.F|float",
                   "positions as fixed point of 8, 16 or 32 bits, such as 4.12",
                   [&header](std::string_view text) { return set_fixed(text, header.fixed); },
                   {"float"}}),
      only_for({".h", ".tmd", ".hmd"}, target,
               scale_option("multiplies positions; fit is the largest power of two that fits",
                            target.ps1.scale)),
      header_only(target, {"name", Option::Type::text, "WORD",
                           "starts each identifier (default: the file's name)", set_name}),
  };
}

}  // namespace

std::vector<Option> rewrite_options(RewriteRequest& target, std::vector<Option> own) {
  std::vector options{
      file_operand("input", "IN", "Mesh to read, or a folder of them", target.input),
      file_operand("output", "OUT", "Mesh to write, whose extension sets the format, or a folder",
                   target.output)};
  append(options, std::move(own));
  append(options, gltf_options(target));
  append(options, output_options(target));
  for (Option& option : surface_options(target.ps1)) {
    options.push_back(only_for({".tmd", ".hmd"}, target, std::move(option)));
  }
  return options;
}

Option effort_option(Effort& target) {
  return choice_option<Effort>(
      "effort", "Time for quality (default {})", target,
      {{"fast", Effort::fast}, {"normal", Effort::normal}, {"best", Effort::best}});
}

Option batch_option(RewriteRequest& target) {
  return count_option("batch_vertices",
                      "The most vertices that the hardware takes at once (default {}: no limit)",
                      target.batch.vertices, 0, max_vertices);
}

Option scale_option(std::string help, std::optional<double>& target) {
  const auto set = [&target](std::string_view text) {
    target = parse_number(text).value_or(fitted_scale);
    return target > 0 || text == "fit";
  };
  return {"scale", Option::Type::number, "FACTOR|fit", std::move(help), set, {"fit"}};
}

std::vector<Option> surface_options(Ps1Options& target) {
  return {
      yes_or_no("lit", "whether triangles have normals (default: as the mesh has it)",
                target.is_lit),
      flag("single_sided", "draw no back faces, whatever the material", target.is_single_sided)};
}

}  // namespace trilace::pipeline
