// strip_file IN OUT.ply: what `trilace strip` does, as a program.

#include <trilace/mesh_file.h>
#include <trilace/order_meshes.h>
#include <trilace/thread_pool.h>

#include <cstdio>

namespace {

int fail(const trilace::Error& error) {
  std::fprintf(stderr, "%s\n", error.message.c_str());
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return fail({.message = "usage: strip_file IN OUT.ply"});
  const auto format = trilace::format_of(argv[2]);
  if (!format) return fail(format.error());
  auto scene = trilace::read_scene(argv[1], *format);
  if (!scene) return fail(scene.error());

  trilace::ThreadPool threads;
  const auto report =
      trilace::strip_meshes(scene->meshes, {.cache_size = 24}, {}, {.executor = &threads});
  if (!report) return fail(report.error());

  const auto written = trilace::write_scene(*scene, argv[2]);
  if (!written) return fail(written.error());
  std::printf("%.2f indices a triangle\n", report->after.indices_per_triangle());
}
