# Takes trilace in from the git repository at REPOSITORY, as a user's project would.
cmake_minimum_required(VERSION 3.25)
project(fetcher LANGUAGES C CXX)

include(FetchContent)
set(TRILACE_PACK ON)
FetchContent_Declare(trilace GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(trilace)

add_executable(order_list ${trilace_SOURCE_DIR}/examples/order_list.cpp)
target_link_libraries(order_list PRIVATE trilace::order)
add_executable(ray_from_c ${trilace_SOURCE_DIR}/examples/ray_from_c.c)
target_link_libraries(ray_from_c PRIVATE trilace::c_lace)
