// trilace_bench [--json] [--no-city] [SUITE] MESH...

#include <array>

#include "suite.h"

int main(int argc, char** argv) {
  using namespace trilace::bench;
  constexpr std::array suites{
      Suite{"order", run_order_suite}, Suite{"overdraw", run_overdraw_suite},
      Suite{"batches", run_batches_suite}, Suite{"read", run_read_suite},
      Suite{"pack", run_pack_suite}, Suite{"rays", run_rays_suite}, Suite{"scan", run_scan_suite},
      Suite{"worlds", run_worlds_suite}, Suite{"compress", run_compress_suite},
      Suite{"meshlets", run_meshlets_suite}, Suite{"simplify", run_simplify_suite},
      // These are for levels, which the other suites do not take.
      Suite{"sweeps", run_sweeps_suite, false}, Suite{"queries", run_queries_suite, false}};
  return run_suites(suites, {argv + 1, argv + argc});
}
