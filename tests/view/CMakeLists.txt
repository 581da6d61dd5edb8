find_program(NODE_PROGRAM node)
find_program(CHROMIUM_PROGRAM NAMES chromium chromium-browser google-chrome)
find_program(FIREFOX_PROGRAM NAMES firefox-esr firefox)
find_program(XVFB_PROGRAM xvfb-run)
get_property(has_page GLOBAL PROPERTY TRILACE_HAS_PAGE)
if(NOT has_page)
  message(WARNING "The viewer is not built, so it is not tested")
  return()
endif()

set(environment TRILACE=$<TARGET_FILE:trilace>)
add_test(NAME View.Command COMMAND ${NODE_PROGRAM} ${CMAKE_CURRENT_SOURCE_DIR}/command.mjs)
set_tests_properties(View.Command PROPERTIES ENVIRONMENT "${environment}")

# The page is the same in every build, and a browser is slow.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  return()
endif()
add_executable(write_shared_page write_shared_page.cpp)
trilace_configure_target(write_shared_page)
target_link_libraries(write_shared_page PRIVATE trilace::view)
list(APPEND environment CHROMIUM=${CHROMIUM_PROGRAM}
                        WRITE_SHARED_PAGE=$<TARGET_FILE:write_shared_page>)
add_test(NAME View.Page COMMAND ${NODE_PROGRAM} ${CMAKE_CURRENT_SOURCE_DIR}/pages.mjs)
add_test(NAME View.Looks COMMAND ${NODE_PROGRAM} ${CMAKE_CURRENT_SOURCE_DIR}/looks.mjs)
set_tests_properties(View.Page View.Looks PROPERTIES ENVIRONMENT "${environment}" COST 100)
if(FIREFOX_PROGRAM AND XVFB_PROGRAM)
  # Without a display, Firefox has no WebGL.
  add_test(NAME View.Firefox
           COMMAND ${XVFB_PROGRAM} -a ${NODE_PROGRAM} ${CMAKE_CURRENT_SOURCE_DIR}/pages.mjs)
  set_tests_properties(View.Firefox PROPERTIES COST 100
                       ENVIRONMENT "${environment};FIREFOX=${FIREFOX_PROGRAM}")
else()
  message(WARNING "Without Firefox and xvfb-run, the page is tested only in Chromium")
endif()
