cmake_minimum_required(VERSION 3.25)
project(trilace VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Triangle meshes that are cheap to draw, store and query")

option(TRILACE_FILES "Build the file formats and the command" ${PROJECT_IS_TOP_LEVEL})
option(TRILACE_TESTS "Build the tests" OFF)
option(TRILACE_BENCH "Build the benchmarks, which need the peers" OFF)
option(TRILACE_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

include(cmake/rooms.cmake)

add_subdirectory(src/core)
if(TRILACE_FILES)
  add_subdirectory(src/io)
endif()
if(TRILACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
