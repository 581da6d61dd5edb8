#include "pipeline/environment.h"

#include "core/try.h"
#include "formats/ps1/companions.h"
#include "os/paths.h"
#include "pipeline/options.h"
#include "scan/image_search.h"
#include "trilace/ps1_files.h"

namespace trilace::pipeline {

Result<OpenEnvironment> open_environment(const Environment& environment) {
  const Ps1Pose& pose = environment.pose;
  if (pose.kind == Ps1Pose::Kind::rest && (!pose.clip.empty() || pose.frame)) {
    return Error{ErrorKind::invalid_argument, mention_option("pose", "rest") + " takes no " +
                                                  mention_option("clip") + " or " +
                                                  mention_option("frame")};
  }
  TRILACE_TRY(auto companions, open_ps1_companions({}, environment.motions, environment.files));
  CancelOnly progress(environment.context);
  const auto search = [&](const Path& path) {
    Context context = environment.context;
    context.progress = &progress;
    return scan::find_images(
        path, {.outside_files = environment.outside_files, .files = environment.files}, context);
  };
  for (const Path& path : environment.textures)
    TRILACE_CHECK(companions->add_textures(path, search));
  if (!environment.root.empty()) {
    if (!io::is_folder(environment.files, environment.root)) {
      return Error{ErrorKind::file_system, environment.root.string() + ": there is no such folder"};
    }
    companions->links->add_root(environment.root);
  }
  return OpenEnvironment{environment, std::move(companions)};
}

std::vector<Option> options_of(Environment& target) {
  Option textures = paths_option(
      "textures", "PATH", "For PlayStation models: images, or anything that scan finds them in",
      target.textures);
  textures.listed_extension = ".tim";
  Option motion =
      paths_option("motion", "PATH", "For a TMD or PMD: TOD, VDF and NDF files, or folders of them",
                   target.motions);
  motion.listed_extension = ".tod";
  const auto set_clip = [&target](std::string_view text) {
    target.pose.clip = text;
    return !text.empty();
  };
  const auto set_frame = [&target](std::string_view text) {
    target.pose.frame = parse_count(text, 0, UINT32_MAX);
    return target.pose.frame.has_value();
  };
  return {
      flag("overwrite", "Overwrite the outputs, but no file that another asset needs",
           target.overwrite),
      flag("outside_files", "Let a mesh bring in files from outside its own folder",
           target.outside_files),
      path_option("root", "FOLDER", "Let a mesh bring in any file from this folder", target.root),
      std::move(textures),
      std::move(motion),
      choice_option<Ps1Pose::Kind>(
          "pose", "For PlayStation models (default: first, if only a clip places the parts)",
          target.pose.kind, {{"first", Ps1Pose::Kind::first}, {"rest", Ps1Pose::Kind::rest}}),
      {"clip", Option::Type::text, "NAME", "For PlayStation models: the clip to take the pose from",
       set_clip},
      {"frame",
       Option::Type::integer,
       "N",
       "For PlayStation models: the frame to take the pose from, from 0",
       set_frame,
       {},
       Option::Range{0, UINT32_MAX}}};
}

}  // namespace trilace::pipeline
