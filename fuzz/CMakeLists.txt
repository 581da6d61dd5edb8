# A project of its own, since every module is built with the fuzzer's flags. scripts/fuzz runs it.
cmake_minimum_required(VERSION 3.25)
project(trilace_fuzz LANGUAGES CXX)

set(TRILACE_FILES ON)
set(TRILACE_VIEWER OFF)
# Their parsers are not ours to mend.
set(TRILACE_DRACO OFF)
set(TRILACE_OPENCTM OFF)

set(sanitizers address,undefined,float-cast-overflow)
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,${sanitizers}
                    -fno-sanitize-recover=all)
add_compile_definitions(_GLIBCXX_ASSERTIONS FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
add_subdirectory(.. trilace EXCLUDE_FROM_ALL)

add_executable(trilace_fuzz main.cpp disc_targets.cpp lace_target.cpp mesh_targets.cpp
                            meshopt_target.cpp mutations.cpp ps1_targets.cpp support.cpp)
# The rest of its module is no parser.
target_sources(trilace_fuzz PRIVATE ../src/render/page/cut_paths.cpp)
set(TRILACE_UNITY ON)
trilace_configure_target(trilace_fuzz)
target_include_directories(trilace_fuzz PRIVATE ../src)
target_link_libraries(trilace_fuzz PRIVATE trilace::io trilace::jobs trilace::scan)
target_link_options(trilace_fuzz PRIVATE -fsanitize=fuzzer,${sanitizers} -fuse-ld=lld)
