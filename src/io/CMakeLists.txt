find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)

trilace_add_room(io
  HEADERS header_options.h mesh_file.h
  SOURCES mesh_file.cpp
          # Shared by the formats
          corner_tree.cpp decimal.cpp mesh_builder.cpp names.cpp output_set.cpp polygon.cpp
          sink.cpp source.cpp system_posix.cpp text_cursor.cpp writing.cpp
          # The formats
          c_header.cpp c_numbers.cpp c_text.cpp
          m_attributes.cpp m_reader.cpp m_writer.cpp
          mtl_file.cpp obj_corners.cpp obj_reader.cpp obj_writer.cpp
          off_file.cpp
          ply_attributes.cpp ply_face_layout.cpp ply_header.cpp ply_reader.cpp ply_vertices.cpp
          ply_writer.cpp
          stl_reader.cpp stl_text_reader.cpp stl_writer.cpp
          strip_file.cpp
  USES core)
target_link_libraries(trilace_io PRIVATE FastFloat::fast_float fmt::fmt Iconv::Iconv)
