if(NOT NODE_PROGRAM)
  return()
endif()
add_test(NAME Npm.VerbOptions COMMAND ${NODE_PROGRAM} ${CMAKE_CURRENT_SOURCE_DIR}/verb_options.mjs)
set_tests_properties(Npm.VerbOptions PROPERTIES ENVIRONMENT
  "TRILACE=$<TARGET_FILE:trilace>;RUN_VERB=$<TARGET_FILE:run_verb>")

# scripts/test builds the package, which is the same in every build.
set(package ${PROJECT_SOURCE_DIR}/build/wasm/npm)
if(NOT EXISTS ${package}/trilace.wasm OR CMAKE_CXX_FLAGS MATCHES -fsanitize)
  return()
endif()
add_test(NAME Npm.Package COMMAND ${NODE_PROGRAM} ${CMAKE_CURRENT_SOURCE_DIR}/package.mjs)
add_test(NAME Npm.Queries COMMAND ${NODE_PROGRAM} ${CMAKE_CURRENT_SOURCE_DIR}/queries.mjs)
set_tests_properties(Npm.Package Npm.Queries PROPERTIES ENVIRONMENT
  "TRILACE=$<TARGET_FILE:trilace>;PACKAGE=${package}")
