#pragma once

#include <memory>

#include "trilace/pipeline.h"

namespace trilace::pipeline {

/// An environment whose PlayStation textures and motions have been read.
struct OpenEnvironment : Environment {
  std::shared_ptr<Ps1Companions> companions;

  ReadOptions reading() const {
    return {outside_files, context.executor, companions.get(), files, pose};
  }
  bool exists(const Path& path) const { return files.get().status(path).kind != FileKind::none; }
  void start_stage(std::string_view stage, std::uint64_t total) const {
    if (on_stage) on_stage(stage, total);
  }
};

/// Passes on a request to cancel, but no progress.
class CancelOnly final : public Progress {
 public:
  explicit CancelOnly(const Context& context) : context_(context) {}
  bool advance(std::size_t /*triangles*/) override { return context_.advance(0); }

 private:
  const Context& context_;
};

Result<OpenEnvironment> open_environment(const Environment& environment);

}  // namespace trilace::pipeline
