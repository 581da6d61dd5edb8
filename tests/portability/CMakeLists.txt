# A project of its own, which takes trilace in as an engine would.
cmake_minimum_required(VERSION 3.25)
project(fingerprint LANGUAGES CXX)

set(TRILACE_PACK ON)
add_subdirectory(../.. trilace EXCLUDE_FROM_ALL)
add_executable(fingerprint fingerprint.cpp)
target_link_libraries(fingerprint PRIVATE trilace::order trilace::pack)
# Not called, but it must build everywhere too.
add_dependencies(fingerprint trilace_jobs)
