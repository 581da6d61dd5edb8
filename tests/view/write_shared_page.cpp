// write_shared_page MESH PAGE SCRIPT: writes the page for many meshes, and one mesh's script.

#include <fstream>

#include "trilace/view.h"

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const auto loaded = trilace::read_mesh(argv[1]);
  if (!loaded) return 1;
  const auto payload = trilace::view_payload(loaded->mesh, {.title = "a find"});
  const auto page = trilace::shared_view_page();
  if (!payload || !page) return 1;
  std::ofstream(argv[2]) << *page;
  std::ofstream(argv[3]) << trilace::view_script(*payload);
}
