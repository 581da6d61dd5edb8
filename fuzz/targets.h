// Each target hands its input to a parser, and aborts if a promise of the library is broken.

#pragma once

#include <string_view>

namespace trilace::fuzz {

using Target = void(std::string_view input);

Target fuzz_gltf, fuzz_m, fuzz_obj, fuzz_off, fuzz_ply, fuzz_stl, fuzz_strip, fuzz_rays;
Target fuzz_buckets, fuzz_lace, fuzz_meshopt;
Target fuzz_bff, fuzz_hmd, fuzz_psi, fuzz_rsd, fuzz_spt, fuzz_tim, fuzz_tmd, fuzz_tod, fuzz_vdf;
Target fuzz_cue, fuzz_ecm, fuzz_iso, fuzz_pbp, fuzz_state;

}  // namespace trilace::fuzz
