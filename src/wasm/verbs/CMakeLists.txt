# A project of its own, for Emscripten, since the file formats need exceptions. It leaves the npm
# package's verbs.wasm: the C interface to the verbs, and the command's `main`. `scripts/package npm`
# fetches what it needs and runs it.
cmake_minimum_required(VERSION 3.25)
project(trilace_verbs LANGUAGES C CXX)

add_compile_options(-fwasm-exceptions -msimd128)
include(../../../cmake/cross/libraries.cmake)
set(TRILACE_ARCHIVE OFF)
set(TRILACE_OPENCTM OFF)

set(TRILACE_FILES ON)
add_subdirectory(../../.. trilace EXCLUDE_FROM_ALL)
add_custom_target(trilace_verbs ALL DEPENDS trilace)

include(../exports.cmake)
trilace_export(trilace verbs_c __main_argc_argv fflush trilace_create_context trilace_free)
# A pool of one starts no thread.
target_sources(trilace PRIVATE ../../core/thread_pool.cpp)
target_link_libraries(trilace PRIVATE trilace::c_verbs)
# Standalone, it needs none of Emscripten's JavaScript. The stack is as large as a native one, and
# comes first, so that an overflow traps and cannot run into the data.
target_link_options(trilace PRIVATE -fwasm-exceptions -msimd128 -sSTANDALONE_WASM --no-entry
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=8MB LINKER:--stack-first,--strip-all)
# From -O2 on it would run Binaryen, and the one that conda-forge pairs it with is too old for it.
target_link_options(trilace PRIVATE -O1)
set_target_properties(trilace PROPERTIES OUTPUT_NAME verbs SUFFIX .wasm
                                         RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
