#pragma once

#include <span>

#include "trilace/ps1_model.h"
#include "trilace/ps1_options.h"
#include "trilace/report.h"

namespace trilace::pipeline {

/// Where a `.tmd` or `.hmd` file has its positions and textures.
void add_placement_report(const Ps1Statistics& figures, Report& report);

/// Compares an `.hmd` file's strips with plain triangles.
void add_strips_report(const Ps1Statistics& figures, Report& report);

/// All of them, or only the guesses.
std::vector<std::string> image_names(std::span<const ps1::ImageUse> images, bool only_guesses);

}  // namespace trilace::pipeline
