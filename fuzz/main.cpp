// trilace_fuzz --target=NAME [LIBFUZZER_ARGUMENT...]. It writes files in the working folder.

#include <csignal>
#include <span>

#include "mutations.h"
#include "support.h"
#include "targets.h"

namespace trilace::fuzz {
namespace {

struct Row {
  std::string_view name;
  Target* run;
  Mutation* mutate;
};

constexpr std::array targets{
    Row{"bff", fuzz_bff, change_field},     Row{"buckets", fuzz_buckets, change_word},
    Row{"cue", fuzz_cue, change_word},      Row{"ecm", fuzz_ecm, change_field},
    Row{"gltf", fuzz_gltf, change_word},    Row{"hmd", fuzz_hmd, change_field},
    Row{"iso", fuzz_iso, change_field},     Row{"lace", fuzz_lace, change_field},
    Row{"m", fuzz_m, change_word},          Row{"meshopt", fuzz_meshopt, change_field},
    Row{"obj", fuzz_obj, change_word},      Row{"off", fuzz_off, change_word},
    Row{"pbp", fuzz_pbp, change_field},     Row{"ply", fuzz_ply, change_word},
    Row{"psi", fuzz_psi, change_field},     Row{"rays", fuzz_rays, change_word},
    Row{"rsd", fuzz_rsd, change_word},      Row{"spt", fuzz_spt, change_field},
    Row{"state", fuzz_state, change_field}, Row{"stl", fuzz_stl, change_word},
    Row{"strip", fuzz_strip, change_field}, Row{"tim", fuzz_tim, change_field},
    Row{"tmd", fuzz_tmd, change_field},     Row{"tod", fuzz_tod, change_field},
    Row{"vdf", fuzz_vdf, change_field},
};

const Row* chosen = nullptr;

}  // namespace
}  // namespace trilace::fuzz

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's.
extern "C" {

std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

// libFuzzer passes over arguments that start with two dashes.
int LLVMFuzzerInitialize(int* count, char*** arguments) {
  using namespace trilace::fuzz;
  for (const char* const argument : std::span(*arguments, static_cast<std::size_t>(*count))) {
    for (const Row& row : targets) {
      if (argument == std::string("--target=").append(row.name)) chosen = &row;
    }
  }
  require(chosen != nullptr, "--target=NAME names a target");
  // The end of the processor time that `ulimit` allows becomes libFuzzer's signal to stop.
  std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });
  return 0;
}

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  trilace::fuzz::chosen->run({data, size});
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  if (size == 0 || random() % 2 == 0) return LLVMFuzzerMutate(data, size, most);
  std::string input(data, size);
  trilace::fuzz::chosen->mutate(input, random);
  return input.copy(data, most);
}
}
// NOLINTEND(readability-identifier-naming)
