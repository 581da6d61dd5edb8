find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

set(TRILACE_SAMPLES ${PROJECT_SOURCE_DIR}/../shared CACHE PATH
    "Folder whose meshes/ holds third-party meshes; tests that need them skip without it")

# One program of tests for a module.
function(trilace_add_tests module)
  add_executable(${module}_tests ${ARGN})
  trilace_configure_target(${module}_tests)
  target_include_directories(${module}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${module}_tests PRIVATE
    TRILACE_CASES="${PROJECT_SOURCE_DIR}/tests/cases" TRILACE_SAMPLES="${TRILACE_SAMPLES}")
  # Optimising test code costs more time than it saves.
  target_compile_options(${module}_tests PRIVATE -O0)
  target_link_libraries(${module}_tests PRIVATE trilace::${module} GTest::gmock_main rapidcheck
                                              rapidcheck_gtest)
  if(module STREQUAL core)
    target_precompile_headers(core_tests PRIVATE <gmock/gmock.h> <rapidcheck/gtest.h> <filesystem> <random>)
  else()
    target_precompile_headers(${module}_tests REUSE_FROM core_tests)
  endif()
  gtest_discover_tests(${module}_tests DISCOVERY_MODE PRE_TEST
                       PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

trilace_add_tests(core core/thread_pool_test.cpp)
trilace_add_tests(order order/buffers_test.cpp order/compression_test.cpp order/lists_test.cpp
                        order/meshlets_test.cpp order/overdraw_test.cpp order/strips_test.cpp)
trilace_add_tests(simplify simplify/simplify_test.cpp)
trilace_add_tests(jobs jobs/checking_test.cpp jobs/order_meshes_test.cpp jobs/scene_test.cpp)
trilace_add_tests(c c/interface_test.cpp)
if(TARGET trilace_pack)
  trilace_add_tests(pack pack/attributes_test.cpp
                         pack/buffers_test.cpp pack/cells_test.cpp pack/contacts_test.cpp
                         pack/damage_test.cpp pack/dynamic_test.cpp
                         pack/fast_tier_test.cpp pack/filters_test.cpp pack/inside_test.cpp
                         pack/packing_test.cpp pack/queries_test.cpp pack/scenes.cpp
                         pack/threads_test.cpp)
  target_sources(pack_tests PRIVATE pack/collision/capsules_test.cpp pack/collision/character_test.cpp
                                    pack/collision/plain_capsules.cpp)
  trilace_add_tests(c_lace c/game_queries_test.cpp c/lace_test.cpp)
  add_subdirectory(portability EXCLUDE_FROM_ALL)
endif()
trilace_add_tests(nvtristrip nvtristrip/interface_test.cpp)
if(TRILACE_FILES)
  add_subdirectory(ps1)
  add_subdirectory(io)
  trilace_add_tests(pipeline io/files.cpp pipeline/verbs_test.cpp)
  add_subdirectory(c)
  add_subdirectory(cli)
  add_subdirectory(view)
  add_subdirectory(npm)
endif()
if(TRILACE_FILES AND TRILACE_INSTALL)
  add_test(NAME Install.ExamplesBuildAgainstTheInstalledTree
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/check ${PROJECT_BINARY_DIR} "${CMAKE_CXX_FLAGS}")
  # It is long, so it should not start last.
  set_tests_properties(Install.ExamplesBuildAgainstTheInstalledTree PROPERTIES COST 10)
endif()
