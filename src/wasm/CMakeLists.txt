# A project of its own, for cmake/wasi.cmake. It leaves trilace.wasm.
cmake_minimum_required(VERSION 3.25)
project(trilace_wasm LANGUAGES CXX)

set(TRILACE_PACK ON)
add_subdirectory(../.. trilace EXCLUDE_FROM_ALL)

add_executable(trilace_wasm laces.cpp meshes.cpp)
trilace_configure_target(trilace_wasm)
target_include_directories(trilace_wasm PRIVATE ..)
target_link_libraries(trilace_wasm PRIVATE trilace::jobs trilace::pack)
# With the stack first, an overflow traps and cannot run into the data.
target_link_options(trilace_wasm PRIVATE -mexec-model=reactor
                                         LINKER:--strip-all,--stack-first,-z,stack-size=1048576)
set_target_properties(trilace_wasm PROPERTIES OUTPUT_NAME trilace SUFFIX .wasm)

add_subdirectory(../../tests/portability portability EXCLUDE_FROM_ALL)
