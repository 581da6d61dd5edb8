trilace_require_header(XXHASH_HEADERS xxhash.h xxHash)

trilace_add_module(pack
  HEADERS capsules.h dynamic_world.h lace.h pack.h queries.h
  SOURCES cell_list.cpp lace.cpp split.cpp unpack.cpp
          codec/attribute_codes.cpp codec/attribute_predictor.cpp codec/attributes.cpp
          codec/geometry.cpp codec/labels.cpp codec/refinement.cpp codec/training.cpp
          collision/capsule_cast.cpp collision/contacts.cpp collision/depenetration.cpp
          collision/separation.cpp collision/sweep.cpp
          dynamic/aabb_tree.cpp dynamic/instances.cpp dynamic/placement.cpp
          dynamic/world_queries.cpp
          fast/adaptation.cpp fast/fast_tier.cpp fast/node_splitter.cpp fast/quad_bvh.cpp
          fast/quads.cpp fast/region_builder.cpp fast/split_bvh.cpp
          format/blocks.cpp format/catalog.cpp format/lace_bytes.cpp format/outline.cpp
          inside/boundary.cpp inside/caps.cpp inside/cluster_tree.cpp inside/solid_angle_sum.cpp
          inside/winding.cpp
          query/cell_cache.cpp query/decoded_cell.cpp query/frame.cpp query/patches.cpp
          query/query_order.cpp query/ray_batch.cpp query/ray_hits.cpp query/ray_search.cpp
          query/ray_triangle.cpp query/region_search.cpp query/region_traversal.cpp
          query/search.cpp query/trace.cpp query/unpacked_meshes.cpp query/wide_bvh.cpp
          query/world.cpp
          write/bvh_writer.cpp write/cells.cpp write/grid_choice.cpp write/grouping.cpp
          write/join.cpp write/linear_bvh.cpp write/pack.cpp write/proximity_search.cpp
          write/refining.cpp write/shape_splitting.cpp write/shape_writer.cpp write/space.cpp
          write/step_limits.cpp write/top_level_splits.cpp
  USES core)
# It needs mutexes. For WebAssembly only Emscripten has them, which builds the file formats too.
if(TRILACE_HAS_THREADS OR TRILACE_FILES)
  target_sources(trilace_pack PRIVATE
    out_of_core/arena_pool.cpp out_of_core/bucket_order.cpp out_of_core/bucket_store.cpp
    out_of_core/component_steps.cpp out_of_core/refinement_store.cpp out_of_core/sorter.cpp
    out_of_core/stream_packer.cpp out_of_core/triangle_stream.cpp out_of_core/welding.cpp)
endif()
target_compile_definitions(trilace_pack PRIVATE TRILACE_HAS_THREADS=$<BOOL:${TRILACE_HAS_THREADS}>)
if(MSVC)
  target_include_directories(trilace_pack SYSTEM PRIVATE ${XXHASH_HEADERS})
else()
  # After a cross compiler's own headers, which the same folder may hold for this machine.
  target_compile_options(trilace_pack PRIVATE -fno-math-errno "SHELL:-idirafter ${XXHASH_HEADERS}")
  # The compiler's own vector code for a ray's few numbers is slower than scalar code.
  set_source_files_properties(query/trace.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
endif()

# Highway includes each of these again for every instruction set.
set_source_files_properties(codec/geometry.cpp query/region_traversal.cpp query/trace.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# An object of its own, so that query.wasm can link src/wasm/query/no_adaptation.cpp in its place.
set_source_files_properties(fast/adaptation.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

trilace_split_unit(trilace_pack codec collision dynamic fast format inside out_of_core query write)
trilace_use_highway(trilace_pack)
