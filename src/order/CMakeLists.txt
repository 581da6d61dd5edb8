trilace_add_module(order
  HEADERS batches.h compression_order.h meshlets.h overdraw.h strips.h triangle_order.h
          vertex_buffers.h vertex_cache.h vertex_order.h
  SOURCES arguments.cpp batches.cpp compression_order.cpp occlusion.cpp order_cost.cpp overdraw.cpp partitions.cpp
          patches.cpp plans.cpp redundant_triangles.cpp strip_cutting.cpp strip_joining.cpp
          strip_writer.cpp strips.cpp triangle_order.cpp vertex_buffers.cpp vertex_order.cpp
          codec/codec_beam.cpp codec/codec_scorer.cpp codec/repeated_components.cpp
          codec/size_estimate.cpp codec/vertex_values.cpp
          meshlets/meshlet_bounds.cpp meshlets/meshlet_draft.cpp meshlets/meshlet_search.cpp
          meshlets/meshlets.cpp meshlets/nearest_triangles.cpp
          search/annealing.cpp search/beam_graph.cpp search/beam_order.cpp search/beam_scorer.cpp
          search/beam_search.cpp search/fan_beam.cpp search/fan_scorer.cpp search/fan_walk.cpp
          search/walk_scores.cpp search/weights.cpp
  USES core)
trilace_split_unit(trilace_order codec meshlets search)
