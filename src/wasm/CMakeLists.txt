# A project of its own, for cmake/wasi.cmake. Its target trilace_npm leaves the npm package, less its
# types, verbs.wasm and the page, in npm/.
cmake_minimum_required(VERSION 3.25)
project(trilace_wasm LANGUAGES CXX)

set(TRILACE_PACK ON)
add_subdirectory(../.. trilace EXCLUDE_FROM_ALL)

function(trilace_add_wasm target)
  add_executable(${target} ${ARGN})
  trilace_configure_target(${target})
  target_include_directories(${target} PRIVATE ${trilace_SOURCE_DIR}/src)
  # With the stack first, an overflow traps and cannot run into the data.
  target_link_options(${target} PRIVATE -mexec-model=reactor
                                        LINKER:--strip-all,--stack-first,-z,stack-size=1048576)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME trilace SUFFIX .wasm)
endfunction()

# The npm package's trilace.wasm exports the C interface to ordering, packing and queries.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
trilace_add_wasm(trilace_npm_wasm EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(trilace_npm_wasm PRIVATE trilace::c_lace)
# It only passes arguments on.
target_compile_options(trilace_c_lace PRIVATE -Oz)
include(exports.cmake)
trilace_export(trilace_npm_wasm trilace lace_c dynamic_world_c)
set_target_properties(trilace_npm_wasm PROPERTIES RUNTIME_OUTPUT_DIRECTORY npm)

add_subdirectory(query)

get_directory_property(version DIRECTORY ../.. DEFINITION PROJECT_VERSION)
configure_file(../../bindings/npm/package.json.in npm/package.json @ONLY)
file(GLOB scripts CONFIGURE_DEPENDS ../../bindings/npm/*.js)
add_custom_target(trilace_npm
  COMMAND ${CMAKE_COMMAND} -E copy ${scripts} bindings/npm/README.md LICENSE ${PROJECT_BINARY_DIR}/npm
  WORKING_DIRECTORY ${trilace_SOURCE_DIR} DEPENDS trilace_npm_wasm trilace_query_wasm VERBATIM)

# The Python source package has no tests.
if(EXISTS ${trilace_SOURCE_DIR}/tests)
  add_subdirectory(../../tests/portability portability EXCLUDE_FROM_ALL)
endif()
