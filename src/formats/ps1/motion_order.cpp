#include "formats/ps1/motion_order.h"

#include <algorithm>
#include <set>

#include "ps1/format_table.h"
#include "trilace/ps1_files.h"

namespace trilace::io {
namespace {

/// Motions that are stored with no model between them.
struct MotionRun {
  std::size_t first = 0;
  std::size_t end = 0;
};

std::vector<MotionRun> motion_runs(std::span<const ModelOrMotion> items) {
  std::vector<MotionRun> runs;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!items[i].is_motion) continue;
    if (runs.empty() || runs.back().end != i) runs.push_back({i});
    runs.back().end = i + 1;
  }
  return runs;
}

/// One step from an index. A step back from 0 wraps round, and so is past the end too.
std::size_t step_from(std::size_t index, bool goes_on) { return goes_on ? index + 1 : index - 1; }

std::size_t model_beside(const MotionRun& run, bool models_follow) {
  return models_follow ? run.end : step_from(run.first, false);
}

/// How well the motions suit the models on one side, and then how near they lie. Greater is better.
std::pair<std::size_t, std::int64_t> merit_of_side(std::span<const ModelOrMotion> items,
                                                   std::span<const MotionRun> runs,
                                                   bool models_follow) {
  std::size_t fit = 0;
  std::int64_t gaps = 0;
  for (const MotionRun& run : runs) {
    const std::size_t index = model_beside(run, models_follow);
    if (index >= items.size()) continue;
    const ModelOrMotion& model = items[index];
    const auto motions = items.subspan(run.first, run.end - run.first);
    const std::size_t needed = std::ranges::max(motions, {}, &ModelOrMotion::objects).objects;
    // Any model is better than none, and one of just the right size is best.
    fit += 1U + (needed <= model.objects ? 1U : 0U) + (needed == model.objects ? 1U : 0U);
    gaps += static_cast<std::int64_t>(models_follow ? model.start - motions.back().end
                                                    : motions.front().start - model.end);
  }
  return {fit, -gaps};
}

}  // namespace

std::size_t count_objects(std::span<const std::byte> bytes, ps1::Format format) {
  if (format == ps1::Format::tod) {
    const auto summary = summarize_ps1_motion(bytes, "");
    return summary ? summary->models : 0;
  }
  if (ps1::info_of(format).content != ps1::Content::model) return 0;
  const auto model = ps1::read_model(bytes, format, "");
  return model ? model->nodes.size() : 0;
}

std::vector<std::optional<std::size_t>> adjacent_models(std::span<const ModelOrMotion> items) {
  const std::vector<MotionRun> runs = motion_runs(items);
  const bool models_follow = merit_of_side(items, runs, true) > merit_of_side(items, runs, false);
  std::vector<std::optional<std::size_t>> models(items.size());
  std::set<std::size_t> model_sizes;
  for (const ModelOrMotion& item : items) {
    if (!item.is_motion) model_sizes.insert(item.objects);
  }
  for (const MotionRun& run : runs) {
    const std::size_t model = model_beside(run, models_follow);
    if (model >= items.size()) continue;
    const std::size_t beyond = step_from(model, models_follow);
    const bool is_alone = beyond >= items.size() || items[beyond].is_motion;
    for (std::size_t i = run.first; i < run.end; ++i) {
      const std::size_t objects = items[i].objects;
      const bool has_equal = objects > 1 && model_sizes.contains(objects);
      if (objects <= items[model].objects && (is_alone || !has_equal)) models[i] = model;
    }
  }
  return models;
}

}  // namespace trilace::io
