set(TRILACE_PEERS ${PROJECT_SOURCE_DIR}/build/peers CACHE PATH "Where scripts/bench put the peers")

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tinyobjloader REQUIRED)
find_package(ZLIB REQUIRED)
find_library(PEER_MESHOPTIMIZER meshoptimizer PATHS ${TRILACE_PEERS}/lib NO_DEFAULT_PATH REQUIRED)
find_library(PEER_ASSIMP assimp PATHS ${TRILACE_PEERS}/lib NO_DEFAULT_PATH REQUIRED)
find_library(PEER_DRACO draco PATHS ${TRILACE_PEERS}/lib NO_DEFAULT_PATH REQUIRED)
find_library(PEER_EMBREE embree4 PATHS ${TRILACE_PEERS}/lib NO_DEFAULT_PATH REQUIRED)
find_library(PEER_OPENCTM openctm REQUIRED)
find_library(PEER_ZSTD zstd REQUIRED)
# The peers were built against a newer C++ runtime than the system's.
find_library(PEER_RUNTIME stdc++ PATHS ${TRILACE_PEERS}/lib NO_DEFAULT_PATH REQUIRED)

# Said outright, since CMake warns of each system library that the peers bring a copy of.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH ${TRILACE_PEERS}/lib)

add_library(bench_support STATIC coded_size.cpp command_line.cpp samples.cpp suite.cpp)
trilace_configure_target(bench_support)
target_include_directories(bench_support SYSTEM PUBLIC ${TRILACE_PEERS}/include)
target_link_libraries(bench_support PUBLIC trilace::io trilace::order fmt::fmt ZLIB::ZLIB
                                           nlohmann_json::nlohmann_json ${PEER_MESHOPTIMIZER}
                                           ${PEER_RUNTIME})

add_executable(trilace_bench batches_suite.cpp city.cpp codecs.cpp compress_suite.cpp
                             heap_meter.cpp main.cpp meshlets_suite.cpp order_suite.cpp
                             overdraw_suite.cpp pack_suite.cpp ray_sets.cpp
                             queries_suite.cpp rays_suite.cpp read_suite.cpp
                             scan_suite.cpp simplify_pictures.cpp simplify_suite.cpp
                             surface_distance.cpp worlds_suite.cpp)
trilace_configure_target(trilace_bench)
target_link_libraries(trilace_bench PRIVATE bench_support trilace::pipeline trilace::scan trilace::view
                                            tinyobjloader::tinyobjloader ${PEER_ASSIMP}
                                            ${PEER_DRACO} ${PEER_EMBREE} ${PEER_OPENCTM} ${PEER_ZSTD})

find_package(Bullet MODULE REQUIRED)
target_sources(trilace_bench PRIVATE sweeps_suite.cpp)
target_include_directories(trilace_bench SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
target_link_libraries(trilace_bench PRIVATE ${BULLET_COLLISION_LIBRARY} ${BULLET_MATH_LIBRARY})

add_executable(trilace_interfaces_bench codecs.cpp interfaces/native.cpp)
trilace_configure_target(trilace_interfaces_bench)
target_include_directories(trilace_interfaces_bench PRIVATE .)
target_link_libraries(trilace_interfaces_bench PRIVATE bench_support trilace::c_lace trilace::simplify
                      tinyobjloader::tinyobjloader ${PEER_ASSIMP} ${PEER_DRACO} ${PEER_EMBREE}
                      ${PEER_OPENCTM} ${PEER_ZSTD})

# A program of its own, small enough to copy to a machine that has a GPU.
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
add_executable(trilace_gpu_bench gpu/gpu_suite.cpp gpu/invocation_counter.cpp)
trilace_configure_target(trilace_gpu_bench)
target_include_directories(trilace_gpu_bench PRIVATE .)
target_link_libraries(trilace_gpu_bench PRIVATE bench_support trilace::jobs OpenGL::OpenGL OpenGL::EGL)

foreach(tool train tune)
  add_executable(trilace_${tool} ${tool}.cpp)
  trilace_configure_target(trilace_${tool})
  target_link_libraries(trilace_${tool} PRIVATE bench_support)
endforeach()
