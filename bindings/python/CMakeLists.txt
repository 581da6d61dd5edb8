cmake_minimum_required(VERSION 3.25)
project(trilace_python LANGUAGES CXX)

set(TRILACE_PREFIX "" CACHE PATH "An installed static build of this version, to save compiling it")
if(TRILACE_PREFIX)
  find_package(trilace REQUIRED PATHS ${TRILACE_PREFIX} NO_DEFAULT_PATH)
  set(command ${TRILACE_PREFIX}/bin/trilace${CMAKE_EXECUTABLE_SUFFIX})
else()
  set(TRILACE_FILES ON)
  set(BUILD_SHARED_LIBS OFF)
  add_subdirectory(../.. library EXCLUDE_FROM_ALL)
  add_custom_target(command ALL DEPENDS trilace)
  set(command $<TARGET_FILE:trilace>)
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
                                 OPTIONAL_COMPONENTS Development.SABIModule)
find_package(nanobind CONFIG REQUIRED)
# From Python 3.12 on, one module serves every later version.
nanobind_add_module(_native STABLE_ABI NB_SUPPRESS_WARNINGS
  native/batch.cpp native/files.cpp native/laces.cpp native/meshes.cpp native/module.cpp
  native/ordering.cpp native/pickling.cpp native/queries.cpp native/simplifying.cpp
  native/verbs.cpp native/worlds.cpp)
get_target_property(nanobind_library _native LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX ^nanobind)
set_target_properties(_native ${nanobind_library} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(_native PRIVATE -Wall -Wextra -Wconversion -Wshadow
                                       $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
find_package(fmt REQUIRED)
target_include_directories(_native PRIVATE ../../src)
target_link_libraries(_native PRIVATE trilace::pipeline fmt::fmt)

# The types of trilace.verbs come from the library's table, which takes running the module.
if(NOT CMAKE_CROSSCOMPILING)
  set(stub ${CMAKE_CURRENT_BINARY_DIR}/verbs.pyi)
  add_custom_command(TARGET _native POST_BUILD BYPRODUCTS ${stub} VERBATIM
    COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/write_stub.py $<TARGET_FILE_DIR:_native>
            ${stub})
  install(FILES ${stub} DESTINATION trilace)
endif()

install(TARGETS _native LIBRARY DESTINATION trilace)
# One copy is on the path. The package can always find the other.
install(PROGRAMS ${command} DESTINATION ${SKBUILD_SCRIPTS_DIR})
install(PROGRAMS ${command} DESTINATION trilace/bin)
