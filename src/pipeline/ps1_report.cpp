#include "pipeline/ps1_report.h"

#include <fmt/core.h>

#include <algorithm>

namespace trilace::pipeline {
namespace {

std::string describe_texture(const Ps1Texture& texture) {
  std::string text =
      fmt::format("{}: {} x {} of {} bits at ({}, {})", texture.material, texture.size[0],
                  texture.size[1], texture.bits, texture.place[0], texture.place[1]);
  if (texture.bits == 16) return text;
  return text +
         fmt::format(" with its palette at ({}, {})", texture.clut_place[0], texture.clut_place[1]);
}

void add_saving(const std::string& key, const std::string& label, std::uint64_t plain,
                std::uint64_t stripped, Report& report) {
  report.add(key, "", stripped);
  report.add("plain_" + key, "", plain);
  const double share = plain == 0 ? 1 : static_cast<double>(stripped) / static_cast<double>(plain);
  report.add("", label,
             fmt::format("{}, which is {:.1f}% of the {} that plain triangles take", stripped,
                         100 * share, plain));
}

}  // namespace

std::vector<std::string> image_names(std::span<const ps1::ImageUse> images, bool only_guesses) {
  std::vector<std::string> names;
  for (const ps1::ImageUse& image : images) {
    if (image.is_guess || !only_guesses) names.push_back(image.name);
  }
  return names;
}

void add_placement_report(const Ps1Statistics& figures, Report& report) {
  report.add("scale", "", Length{figures.scale});
  report.add("", "scale", fmt::format("{}", figures.scale));
  const bool is_moved = figures.offset != std::array<double, 3>{};
  report.add("offset", is_moved ? "offset taken off" : "",
             std::vector(figures.offset.begin(), figures.offset.end()));
  report.add("max_error", "largest error", Length{figures.max_error});
  report.add_if_any("collapsed", "triangles collapsed", figures.collapsed);
  report.add_if_any("given_normals", "triangles given normals", figures.given_normals);
  report.add("objects", "objects", figures.objects);
  std::vector<std::string> textures(figures.textures.size());
  std::ranges::transform(figures.textures, textures.begin(), describe_texture);
  report.add("textures", textures.empty() ? "" : "textures", textures);
  const std::uint64_t triangles = figures.strip_triangles + figures.plain_triangles;
  if (figures.is_coarse || figures.collapsed > triangles / 10) {
    report.warnings.push_back(fmt::format(
        "{}: a scale of {} moves vertices by {:.2g} and collapses {} of {} triangles; try "
        "{}, or convert the mesh in parts",
        report.title, figures.scale, figures.max_error, figures.collapsed, triangles,
        mention_option("scale", "fit")));
  }
}

void add_strips_report(const Ps1Statistics& figures, Report& report) {
  report.add("strips", "strips", figures.strips);
  report.add("strip_triangles", "triangles in strips", figures.strip_triangles);
  report.add_if_any("list_triangles", "plain triangles", figures.plain_triangles);
  add_saving("model_bytes", "bytes of the model", figures.plain_bytes, figures.bytes, report);
  add_saving(
      "transforms", "vertex transforms", 3 * (figures.strip_triangles + figures.plain_triangles),
      figures.strip_triangles + (2 * figures.strips) + (3 * figures.plain_triangles), report);
  const auto explain = [&](std::uint64_t count, std::string_view kind, std::string_view advice) {
    if (count == 0) return;
    report.warnings.push_back(
        fmt::format("{}: {} {} are plain, since the console has no strips of them{}", report.title,
                    count, kind, advice));
  };
  explain(figures.blended_or_tiled, "semi-transparent or tiled triangles", "");
  explain(figures.double_sided, "double-sided triangles",
          "; " + mention_option("single_sided") + " allows strips");
  explain(figures.lit_and_colored, "lit triangles with vertex colours",
          "; " + mention_option("lit", "no") + " allows strips");
}

}  // namespace trilace::pipeline
