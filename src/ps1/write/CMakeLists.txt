target_sources(trilace_ps1
  PRIVATE containers.cpp encode_mesh.cpp faces.cpp kept_textures.cpp new_textures.cpp objects.cpp
          packets.cpp texture_page_use.cpp color_quantizer.cpp placement.cpp runs.cpp texture_cut.cpp
          vram_space.cpp
  PUBLIC FILE_SET HEADERS FILES ${PROJECT_SOURCE_DIR}/include/trilace/ps1_writing.h)
