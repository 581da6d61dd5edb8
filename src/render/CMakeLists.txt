trilace_require(fmt)

# Users link this module as trilace::view.
trilace_add_module(view
  HEADERS gallery.h render.h view.h
  SOURCES rasterizer.cpp billboards.cpp camera.cpp framing.cpp material_images.cpp miss_painter.cpp
          placed_mesh.cpp render.cpp surface_painter.cpp surfaces.cpp texture.cpp
          page/cut_paths.cpp page/gallery.cpp page/held_copy.cpp page/held_files.cpp
          page/page.cpp page/page_size.cpp page/payload.cpp page/shown_paths.cpp
  USES core pack jobs io)
target_link_libraries(trilace_view PRIVATE fmt::fmt)

option(TRILACE_VIEWER "Embed the viewer's page, if it has been built" ON)
set(TRILACE_PAGE ${PROJECT_SOURCE_DIR}/build/page/page.html CACHE FILEPATH "What scripts/build-page leaves")
if(EMSCRIPTEN)
  set(template page/host_template.cpp)
elseif(TRILACE_VIEWER AND EXISTS ${TRILACE_PAGE})
  set(template ${CMAKE_CURRENT_BINARY_DIR}/embedded_template.cpp)
  add_custom_command(OUTPUT ${template}
    COMMAND ${CMAKE_COMMAND} -DPAGE=${TRILACE_PAGE} -DOUTPUT=${template}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/page/embed.cmake
    DEPENDS page/embed.cmake ${TRILACE_PAGE} VERBATIM)
  set_property(GLOBAL PROPERTY TRILACE_HAS_PAGE ON)
else()
  set(template page/no_template.cpp)
  if(TRILACE_VIEWER)
    message(WARNING "There is no ${TRILACE_PAGE}, so `trilace view` will write only pictures. "
                    "scripts/build-page makes it.")
  endif()
endif()
target_sources(trilace_view PRIVATE ${template})
set_source_files_properties(${template} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
