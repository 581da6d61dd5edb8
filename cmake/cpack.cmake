# `cpack` makes a .deb and a tarball of all that is installed.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The trilace authors")
set(CPACK_PACKAGE_DESCRIPTION "A command and C++20 libraries that order triangles for the vertex cache,
weave strips, and pack meshes into a file that rays are cast against directly.")
string(TOLOWER trilace-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}
       CPACK_PACKAGE_FILE_NAME)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_layout.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Only a program that links the static libraries needs these.
list(TRANSFORM TRILACE_LIBRARIES REPLACE .+ lib\\0-dev OUTPUT_VARIABLE development_packages)
list(JOIN development_packages ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)

include(CPack)
