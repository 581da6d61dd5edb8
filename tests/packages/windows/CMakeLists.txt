# The programs that read no files, against an installed build that has no `io`.
cmake_minimum_required(VERSION 3.25)
project(windows_programs LANGUAGES C CXX)

find_package(trilace REQUIRED)
set(examples ../../../examples)
foreach(source ${examples}/nvtristrip_caller.cpp ${examples}/order_list.cpp ${examples}/ray_from_c.c
               ${examples}/strips_from_c.c ../../portability/fingerprint.cpp)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE trilace::trilace trilace::nvtristrip)
endforeach()
