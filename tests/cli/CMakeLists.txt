find_package(Python3 REQUIRED COMPONENTS Interpreter)

# A test for each class of each test_*.py.
file(GLOB modules CONFIGURE_DEPENDS test_*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${modules})
foreach(path IN LISTS modules)
  cmake_path(GET path STEM module)
  file(STRINGS ${path} classes REGEX "^class .*Test\\):")
  list(TRANSFORM classes REPLACE "^class ([A-Za-z0-9]+).*" "\\1")
  # Those are bases, with no tests of their own.
  list(FILTER classes EXCLUDE REGEX "Test$")
  foreach(class IN LISTS classes)
    add_test(NAME Command.${class} COMMAND Python3::Interpreter -B -m unittest -v ${module}.${class}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(Command.${class} PROPERTIES
      ENVIRONMENT "TRILACE=$<TARGET_FILE:trilace>;TRILACE_SAMPLES=${TRILACE_SAMPLES}"
      SKIP_REGULAR_EXPRESSION "OK \\(skipped")
  endforeach()
endforeach()
