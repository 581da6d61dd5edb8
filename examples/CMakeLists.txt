cmake_minimum_required(VERSION 3.25)
# The C example needs CXX too, for the C++ runtime behind the static library.
project(trilace_examples LANGUAGES C CXX)

find_package(trilace REQUIRED)

add_executable(first_program first_program.cpp)
target_link_libraries(first_program PRIVATE trilace::trilace)

add_executable(order_list order_list.cpp)
target_link_libraries(order_list PRIVATE trilace::order)

add_executable(levels_of_detail levels_of_detail.cpp)
target_link_libraries(levels_of_detail PRIVATE trilace::simplify)

add_executable(strip_file strip_file.cpp)
target_link_libraries(strip_file PRIVATE trilace::trilace)

add_executable(level_queries level_queries.cpp)
target_link_libraries(level_queries PRIVATE trilace::trilace)

add_executable(character character/main.cpp)
target_link_libraries(character PRIVATE trilace::pack)

add_executable(ray_from_c ray_from_c.c)
target_link_libraries(ray_from_c PRIVATE trilace::c_lace)

add_executable(door_from_c door_from_c.c)
target_link_libraries(door_from_c PRIVATE trilace::c_lace)

add_executable(optimize_from_c optimize_from_c.c)
target_link_libraries(optimize_from_c PRIVATE trilace::c_verbs)

add_executable(strips_from_c strips_from_c.c)
target_link_libraries(strips_from_c PRIVATE trilace::c)

add_executable(nvtristrip_caller nvtristrip_caller.cpp)
target_link_libraries(nvtristrip_caller PRIVATE trilace::nvtristrip)
set_target_properties(nvtristrip_caller PROPERTIES CXX_STANDARD 98)
