trilace_require(FastFloat)
trilace_require(fmt)
trilace_require(JPEG)
trilace_require(nlohmann_json)
trilace_require(PNG)

# Users link this module as trilace::io.
trilace_add_module(io
  HEADERS gltf_options.h header_options.h lace_file.h mesh_file.h number_rows.h ps1_files.h
  SOURCES format_table.cpp named_files.cpp scene_reading.cpp scene_writing.cpp
          c_header/c_header.cpp c_header/c_layout.cpp c_header/c_meshlets.cpp
          c_header/c_numbers.cpp c_header/c_textures.cpp c_header/c_uvs.cpp
          common/base64.cpp common/comments.cpp common/decimal.cpp common/decoding.cpp
          common/kd_tree.cpp common/link_finder.cpp
          common/linked_files.cpp common/mesh_builder.cpp common/names.cpp
          common/polygon.cpp common/source.cpp common/text_cursor.cpp common/writing.cpp
          common/fitting.cpp common/vertex_fitting.cpp
          csv/number_rows.cpp csv/row_fields.cpp csv/row_header.cpp csv/row_parser.cpp
          csv/row_reader.cpp
          ctm/ctm_layout.cpp ctm/ctm_reader.cpp
          draco/drc_reader.cpp
          gltf/accessors.cpp gltf/asset.cpp gltf/container.cpp gltf/extensions.cpp gltf/images.cpp
          gltf/meshopt.cpp gltf/model.cpp gltf/morph_targets.cpp gltf/primitives.cpp
          gltf/references.cpp gltf/stated_error.cpp gltf/uri.cpp
          gltf/quantize/animations.cpp gltf/quantize/attributes.cpp gltf/quantize/editor.cpp
          gltf/quantize/grid_groups.cpp gltf/quantize/positions.cpp gltf/quantize/quantize.cpp
          gltf/quantize/steps.cpp gltf/quantize/tracks.cpp
          gltf/read/clips.cpp gltf/read/draco.cpp gltf/read/links.cpp
          gltf/read/material_reader.cpp gltf/read/nodes.cpp gltf/read/origins.cpp
          gltf/read/scene_reader.cpp gltf/read/vertex_sets.cpp
          gltf/write/accessor_uses.cpp gltf/write/bound_values.cpp gltf/write/building.cpp
          gltf/write/finishing.cpp gltf/write/identical_data.cpp gltf/write/material_fitting.cpp
          gltf/write/material_writer.cpp gltf/write/mesh_writer.cpp gltf/write/patcher.cpp
          gltf/write/repacking.cpp gltf/write/scene_writer.cpp gltf/write/stored_values.cpp
          gltf/write/streams.cpp gltf/write/view_editor.cpp
          image/jpeg.cpp image/picture_builder.cpp image/png.cpp
          json/canonical_json.cpp json/json.cpp json/json_parser.cpp
          lace/instance_list.cpp lace/lace_file.cpp lace/pack_input.cpp
          m/m_attributes.cpp m/m_reader.cpp m/m_writer.cpp
          meshopt/attribute_decoder.cpp meshopt/attribute_encoder.cpp meshopt/filters.cpp
          meshopt/index_codec.cpp
          obj/mtl_file.cpp obj/mtl_statements.cpp obj/obj_corners.cpp obj/obj_points.cpp
          obj/obj_reader.cpp obj/obj_writer.cpp
          obj/mtl_library.cpp obj/obj_vertex_lines.cpp
          off/off_file.cpp
          out_of_core/budget.cpp out_of_core/large_pack.cpp out_of_core/scratch_folder.cpp
          out_of_core/vertex_lookup.cpp
          output/asset_index.cpp output/earlier_parts.cpp output/output_plan.cpp
          output/output_schedule.cpp output/output_set.cpp output/point_line_output.cpp
          ply/ply_attributes.cpp ply/ply_face_layout.cpp ply/ply_header.cpp ply/ply_reader.cpp
          ply/ply_stream.cpp ply/ply_triangles.cpp ply/ply_vertex_stream.cpp ply/ply_vertices.cpp
          ply/ply_writer.cpp
          ps1/companions.cpp ps1/gltf_export.cpp ps1/gltf_meshes.cpp ps1/gltf_motion.cpp
          ps1/gltf_primitives.cpp ps1/image_files.cpp ps1/loose_motions.cpp ps1/model_reader.cpp
          ps1/model_writer.cpp ps1/motion_file.cpp ps1/motion_order.cpp ps1/name_matching.cpp
          ps1/rsd.cpp ps1/rsd_text.cpp ps1/surface_materials.cpp
          ps1/texture_pictures.cpp
          stl/stl_reader.cpp stl/stl_stream.cpp stl/stl_text_reader.cpp stl/stl_writer.cpp
          strip/strip_file.cpp
  USES core jobs order os pack ps1)
# In a larger unit the compiler inlines less of its inner loop, which costs a quarter of its speed.
set_source_files_properties(obj/obj_reader.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Highway includes it again for every instruction set.
set_source_files_properties(meshopt/attribute_decoder.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
trilace_use_highway(trilace_io)
target_link_libraries(trilace_io PRIVATE fmt::fmt JPEG::JPEG PNG::PNG
                                         $<BUILD_INTERFACE:FastFloat::fast_float>
                                         $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# For the installed package: what a program that links the static library needs too.
list(APPEND TRILACE_PACKAGES JPEG PNG)
list(APPEND TRILACE_LIBRARIES jpeg png)

# The options for Draco and OpenCTM start on where their libraries are found.
if(NOT DEFINED TRILACE_DRACO)
  find_package(draco QUIET)
endif()
option(TRILACE_DRACO "Read meshes that are compressed with Draco" ${draco_FOUND})
target_compile_definitions(trilace_io PRIVATE TRILACE_DRACO=$<BOOL:${TRILACE_DRACO}>)
if(TRILACE_DRACO)
  find_package(draco REQUIRED)
  target_sources(trilace_io PRIVATE draco/draco_decoder.cpp)
  target_link_libraries(trilace_io PRIVATE draco::draco)
  list(APPEND TRILACE_PACKAGES draco)
  list(APPEND TRILACE_LIBRARIES draco)
else()
  message(STATUS "TRILACE_DRACO is off, so .drc files and Draco in glTF will not be read")
endif()

# OpenCTM has no CMake package. trilace-config.cmake.in makes the same target.
if(NOT TARGET trilace::openctm)
  find_library(OPENCTM_LIBRARY openctm)
  find_path(OPENCTM_INCLUDE_DIR openctm.h)
  if(OPENCTM_LIBRARY AND OPENCTM_INCLUDE_DIR)
    add_library(trilace::openctm UNKNOWN IMPORTED GLOBAL)
    set_target_properties(trilace::openctm PROPERTIES IMPORTED_LOCATION ${OPENCTM_LIBRARY}
                          INTERFACE_INCLUDE_DIRECTORIES ${OPENCTM_INCLUDE_DIR})
    set(has_openctm ON)
  endif()
endif()
option(TRILACE_OPENCTM "Read meshes that are compressed with OpenCTM" ${has_openctm})
target_compile_definitions(trilace_io PRIVATE TRILACE_OPENCTM=$<BOOL:${TRILACE_OPENCTM}>)
if(NOT TRILACE_OPENCTM)
  message(STATUS "TRILACE_OPENCTM is off, so .ctm files will not be read")
elseif(NOT TARGET trilace::openctm)
  message(FATAL_ERROR "TRILACE_OPENCTM is on, but OpenCTM's library or header is not found")
else()
  target_link_libraries(trilace_io PRIVATE trilace::openctm)
  list(APPEND TRILACE_LIBRARIES openctm)
endif()

# In one unit, the text parsers take up to a quarter more instructions.
trilace_split_unit(trilace_io common csv "gltf|draco" json m meshopt obj off out_of_core ply stl)
return(PROPAGATE TRILACE_PACKAGES TRILACE_LIBRARIES)
