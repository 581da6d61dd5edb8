# The npm package's query.wasm has only what an open file needs. `scripts/package` compiles that
# for size.
trilace_add_wasm(trilace_query_wasm EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(trilace_query_wasm PRIVATE trilace::c_lace)
set(queries create_context free open_memory_with close filtered preload get_bounds get_cache_use
  get_names first_hits any_hits all_hits first_small_hits hit_details nearest_points
  signed_nearest_points overlap_boxes overlap_spheres sweeps contacts penetrations winding_numbers
  contains)
list(TRANSFORM queries PREPEND trilace_)
trilace_export(trilace_query_wasm ${queries})
target_link_options(trilace_query_wasm PRIVATE LINKER:--compress-relocations)
set_target_properties(trilace_query_wasm PROPERTIES OUTPUT_NAME query
                                                    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/npm)
