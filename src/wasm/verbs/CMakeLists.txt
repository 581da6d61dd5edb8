# A project of its own, for Emscripten, since the file formats need exceptions. It leaves page.wasm,
# for the viewer, and the npm package's verbs.wasm: the C interface to the verbs, and the command's
# `main`. scripts/build-page fetches what it needs and runs it.
cmake_minimum_required(VERSION 3.25)
project(trilace_verbs LANGUAGES C CXX)

add_compile_options(-fwasm-exceptions -msimd128)
include(../../../cmake/cross/libraries.cmake)
set(TRILACE_ARCHIVE OFF)

set(TRILACE_FILES ON)
add_subdirectory(../../.. trilace EXCLUDE_FROM_ALL)

function(trilace_link_standalone target name)
  # It needs none of Emscripten's JavaScript. The stack is as large as a native one, and comes first,
  # so that an overflow traps and cannot run into the data.
  target_link_options(${target} PRIVATE -fwasm-exceptions -msimd128 -sSTANDALONE_WASM --no-entry
    -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=8MB LINKER:--stack-first,--strip-all)
  # From -O2 on it would run Binaryen, and the one that conda-forge pairs it with is too old for it.
  target_link_options(${target} PRIVATE -O1)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .wasm
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

add_executable(trilace_page ../page/drawings.cpp ../page/previews.cpp ../page/verbs.cpp)
trilace_configure_target(trilace_page)
target_include_directories(trilace_page PRIVATE ../..)
target_link_libraries(trilace_page PRIVATE trilace::pipeline fmt::fmt)
trilace_link_standalone(trilace_page page)

include(../exports.cmake)
trilace_export(trilace verbs_c __main_argc_argv fflush trilace_create_context trilace_free)
# A pool of one starts no thread.
target_sources(trilace PRIVATE ../../core/thread_pool.cpp)
target_link_libraries(trilace PRIVATE trilace::c_verbs)
trilace_link_standalone(trilace verbs)
