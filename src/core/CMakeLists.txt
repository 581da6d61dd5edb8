trilace_add_module(core
  HEADERS assembly.h color.h context.h effort.h indices.h material.h mesh.h picture.h
          quantization_error.h result.h scene.h spans.h thread_pool.h transform.h
  SOURCES adjacency.cpp assembly.cpp bounds.cpp checks.cpp float_rounding.cpp local_list.cpp mesh.cpp
          normals.cpp points_and_lines.cpp transform.cpp vertices.cpp
          material/color.cpp material/material.cpp material/material_losses.cpp
          material/gltf_rules.cpp material/mtl_values.cpp material/uv_mapping.cpp
          scene/keyframes.cpp scene/scene.cpp scene/scene_graph.cpp)

if(TRILACE_HAS_THREADS)
  target_sources(trilace_core PRIVATE thread_pool.cpp)
  target_link_libraries(trilace_core PRIVATE Threads::Threads)
endif()
trilace_split_unit(trilace_core material scene)
