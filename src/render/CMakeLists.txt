trilace_require(fmt)

# Users link this module as trilace::view.
trilace_add_module(view
  HEADERS gallery.h render.h view.h
  SOURCES rasterizer.cpp billboards.cpp camera.cpp framing.cpp gallery.cpp miss_painter.cpp page.cpp
          page_materials.cpp page_text.cpp payload.cpp placed_mesh.cpp render.cpp shown_paths.cpp
          surface_painter.cpp surfaces.cpp texture.cpp
  USES core pack jobs io)
target_link_libraries(trilace_view PRIVATE fmt::fmt)

# The gallery needs no WebAssembly. It is joined now, so that a linter finds it without a build.
set(VIEWER ${PROJECT_SOURCE_DIR}/viewer)
file(GLOB viewer_files CONFIGURE_DEPENDS ${VIEWER}/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${viewer_files})
include(join_page.cmake)
join_page(gallery.html)
file(CONFIGURE OUTPUT render/gallery_page.h @ONLY CONTENT [[
#pragma once
namespace trilace::render {
inline constexpr const char* gallery_template = R"page(@page@)page";
}
]])
target_include_directories(trilace_view PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

option(TRILACE_VIEWER "Embed the viewer's page, if there is a compiler for WebAssembly" ON)
set(TRILACE_WASM_DIR ${PROJECT_BINARY_DIR}/wasm CACHE PATH "Where the WebAssembly is compiled")
set(wasi_toolchain ${PROJECT_SOURCE_DIR}/cmake/wasi.cmake)

# Only success is cached, so a compiler that is installed later is found.
function(trilace_find_wasi)
  include(${wasi_toolchain})
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/probe)
  file(WRITE ${probe}.cpp "#include <new>\nint main() { delete new int; }\n")
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} --target=${CMAKE_CXX_COMPILER_TARGET}
                          -fno-exceptions ${probe}.cpp -o ${probe}.wasm
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(status EQUAL 0)
    set(TRILACE_HAS_WASI ON CACHE INTERNAL "")
  else()
    message(WARNING "${CMAKE_CXX_COMPILER} cannot build for ${CMAKE_CXX_COMPILER_TARGET}, so "
                    "`trilace view` will write no HTML. On Debian, scripts/build installs what it needs.")
  endif()
endfunction()

if(TRILACE_VIEWER AND NOT TRILACE_HAS_WASI)
  trilace_find_wasi()
endif()
if(NOT (TRILACE_VIEWER AND TRILACE_HAS_WASI))
  target_sources(trilace_view PRIVATE not_embedded.cpp)
  return()
endif()

# Flags in the environment are meant for this machine's compiler.
add_custom_command(OUTPUT ${TRILACE_WASM_DIR}/CMakeCache.txt
  COMMAND ${CMAKE_COMMAND} -E env --unset=CXXFLAGS --unset=LDFLAGS
          ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR}/src/wasm -B ${TRILACE_WASM_DIR}
          -G ${CMAKE_GENERATOR} --toolchain ${wasi_toolchain} --log-level=WARNING
          -DCMAKE_BUILD_TYPE=Release
  COMMENT "Configuring the WebAssembly" VERBATIM)
add_custom_target(trilace_wasm COMMAND ${CMAKE_COMMAND} --build ${TRILACE_WASM_DIR}
  DEPENDS ${TRILACE_WASM_DIR}/CMakeCache.txt BYPRODUCTS ${TRILACE_WASM_DIR}/trilace.wasm
  COMMENT "Building the WebAssembly" VERBATIM)

add_custom_command(OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DVIEWER=${VIEWER}
          -DWASM=${TRILACE_WASM_DIR}/trilace.wasm -DOUTPUT=embedded.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake join_page.cmake ${viewer_files} ${TRILACE_WASM_DIR}/trilace.wasm VERBATIM)
# A target of its own, so that the module's other sources need not wait for the WebAssembly.
add_library(trilace_embedded OBJECT embedded.cpp)
trilace_configure_target(trilace_embedded)
set_target_properties(trilace_embedded PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_sources(trilace_view PRIVATE $<TARGET_OBJECTS:trilace_embedded>)
