// Compiler extensions, each with a plain standard form. They affect only speed, never a result.
// No file uses an extension directly but this one and simd.h.
//
// The plain forms serve compilers other than GCC and Clang, and the build option TRILACE_PLAIN_CXX.
// A small build (see small_build.h) also forces no inlining or unrolling.

#pragma once

#if (defined(__GNUC__) || defined(__clang__)) && !defined(TRILACE_PLAIN_CXX)
#define TRILACE_GNU_CXX 1
#else
#define TRILACE_GNU_CXX 0
#endif

/// Whether simd.h has its SSE2 functions.
#if TRILACE_GNU_CXX && defined(__SSE2__)
#define TRILACE_HAS_SSE2 1
#else
#define TRILACE_HAS_SSE2 0
#endif

#if TRILACE_GNU_CXX && !defined(TRILACE_SMALL)
/// An attribute only: a free function in a header still needs `inline`.
#define TRILACE_ALWAYS_INLINE [[gnu::always_inline]]
#define TRILACE_NOINLINE [[gnu::noinline]]
/// Inlines all that the function calls.
#define TRILACE_FLATTEN [[gnu::flatten]]
#define TRILACE_PRAGMA(text) _Pragma(#text)
/// Goes before a loop.
#define TRILACE_UNROLL(count) TRILACE_PRAGMA(GCC unroll count)
#else
#define TRILACE_ALWAYS_INLINE
#define TRILACE_NOINLINE
#define TRILACE_FLATTEN
#define TRILACE_UNROLL(count)
#endif

/// For a large kernel, whose callees then get its instruction set. Too slow to compile for
/// debugging.
#ifdef NDEBUG
#define TRILACE_FLATTEN_IN_RELEASE TRILACE_FLATTEN
#else
#define TRILACE_FLATTEN_IN_RELEASE
#endif

/// Go before a function that a WebAssembly module exports, or imports from its host.
#ifdef __wasm__
#define TRILACE_WASM_EXPORT(name) __attribute__((export_name(#name)))
#define TRILACE_WASM_IMPORT(name) __attribute__((import_module("host"), import_name(#name)))
#else
#define TRILACE_WASM_EXPORT(name)
#define TRILACE_WASM_IMPORT(name)
#endif

namespace trilace {

/// Starts to load a cache line. It cannot fault, so the address need not be valid.
TRILACE_ALWAYS_INLINE inline void prefetch([[maybe_unused]] const void* address) {
#if TRILACE_GNU_CXX
  __builtin_prefetch(address);
#endif
}

}  // namespace trilace

namespace trilace {

/// The one switch for a build that gives up speed for size: the npm package's query.wasm. It
/// changes no answer. Every file of a program must be compiled with the same setting.
#ifdef TRILACE_SMALL
inline constexpr bool is_small_build = true;
#else
inline constexpr bool is_small_build = false;
#endif

}  // namespace trilace
