// Chooses among the versions of a function that Highway has compiled, one for each instruction set.
// Highway's own dispatch needs its library, which in version 1.0 takes 3 ms to load.

#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <type_traits>

#if defined(_MSC_VER) && (defined(_M_X64) || defined(_M_IX86))
#include <isa_availability.h>
extern "C" int __isa_available;
#endif

namespace trilace {

enum class InstructionSet : std::uint8_t { baseline, sse4, avx2 };

inline InstructionSet best_instruction_set() {
#if defined(_MSC_VER) && (defined(_M_X64) || defined(_M_IX86))
  if (__isa_available >= __ISA_AVAILABLE_AVX2) return InstructionSet::avx2;
  if (__isa_available >= __ISA_AVAILABLE_SSE42) return InstructionSet::sse4;
#elif defined(__x86_64__) || defined(__i386__)
  // A static constructor may get here before the runtime's has run.
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
      __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma")) {
    return InstructionSet::avx2;
  }
  if (__builtin_cpu_supports("sse4.2")) return InstructionSet::sse4;
#endif
  return InstructionSet::baseline;
}

/// Only tests lower it, to run every version. A Windows DLL has its own, which they cannot reach.
inline std::atomic<InstructionSet> instruction_set_limit = InstructionSet::avx2;

/// A version that was not compiled is null.
template <class Function>
Function* choose_version(Function* baseline, std::type_identity_t<Function*> sse4,
                         std::type_identity_t<Function*> avx2) {
  if (sse4 == nullptr && avx2 == nullptr) return baseline;
  static const InstructionSet best = best_instruction_set();
  const InstructionSet allowed =
      std::min(best, instruction_set_limit.load(std::memory_order_relaxed));
  if (avx2 != nullptr && allowed >= InstructionSet::avx2) return avx2;
  return sse4 != nullptr && allowed >= InstructionSet::sse4 ? sse4 : baseline;
}

}  // namespace trilace

/// The best version of a function that is defined in each `HWY_NAMESPACE`.
#define TRILACE_DISPATCH(name)                                                 \
  ::trilace::choose_version(&HWY_STATIC_DISPATCH(name), HWY_CHOOSE_SSE4(name), \
                            HWY_CHOOSE_AVX2(name))
