# A project of its own: the command for Windows or macOS, built on Debian with its libraries inside.
# `scripts/package windows` and `scripts/check-platforms` fetch what it needs and run it.
cmake_minimum_required(VERSION 3.25)
project(trilace_cross LANGUAGES C CXX)

include(libraries.cmake)
include(archives.cmake)

set(TRILACE_FILES ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_subdirectory(../.. trilace EXCLUDE_FROM_ALL)
add_custom_target(command ALL DEPENDS trilace)

option(TRILACE_EXAMPLES "Also build the examples that read no files, and the fingerprint" OFF)
if(TRILACE_EXAMPLES)
  foreach(source examples/nvtristrip_caller.cpp examples/order_list.cpp examples/ray_from_c.c
                 examples/strips_from_c.c tests/portability/fingerprint.cpp)
    cmake_path(GET source STEM name)
    add_executable(${name} ../../${source})
    target_link_libraries(${name} PRIVATE trilace::c_lace trilace::jobs trilace::nvtristrip)
  endforeach()
endif()
