trilace_add_module(simplify
  HEADERS simplify.h
  SOURCES fitting.cpp reduction.cpp simplify.cpp sorted_surface.cpp surface.cpp vertex_sources.cpp
          collapse/collapser.cpp collapse/greedy_collapse.cpp collapse/point_mesh.cpp
          collapse/mesh_analysis.cpp collapse/wedges.cpp
          distance/distance_meter.cpp distance/triangle_bvh.cpp
  USES core)
trilace_split_unit(trilace_simplify collapse distance)
