trilace_add_module(jobs
  HEADERS compare_meshes.h draw_figures.h flatten.h inspect_mesh.h order_meshes.h simplify_scene.h
  SOURCES attribute_nearness.cpp batching.cpp coded_values.cpp compare_meshes.cpp compare_scenes.cpp
          draw_figures.cpp draw_trace.cpp flat_arrays.cpp flat_vertices.cpp flatten.cpp flattener.cpp
          inspect_mesh.cpp material_matcher.cpp order_meshes.cpp prototype_geometry.cpp
          meshlet_order.cpp motion_nearness.cpp quantized_scenes.cpp regroup.cpp triangle_matching.cpp
          simplify/channels.cpp simplify/contacts.cpp simplify/growing_triangles.cpp
          simplify/layout.cpp simplify/new_vertices.cpp
          simplify/scene_meter.cpp simplify/scene_surface.cpp simplify/simplify_scene.cpp
          simplify/vertex_blending.cpp
  USES core order simplify)
trilace_split_unit(trilace_jobs simplify)
