# The npm package's query.wasm has only what an open file needs, and no fast tier.
trilace_add_wasm(trilace_query_wasm EXCLUDE_FROM_ALL no_adaptation.cpp silent_abort.cpp)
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

# The rest is for `scripts/package`, which compiles it for size in a build of its own.
if(NOT CMAKE_BUILD_TYPE STREQUAL MinSizeRel)
  return()
endif()

# Even at -Oz, LLVM inlines loads and stores that take more bytes than a call does here.
set(tuning -inline-call-penalty=5 -inline-memaccess-cost=5 -disable-lsr)
foreach(option IN LISTS tuning)
  target_compile_options(trilace_core PUBLIC "SHELL:-mllvm ${option}")
  target_link_options(trilace_query_wasm PRIVATE -Wl,-mllvm,${option})
endforeach()
# Through core, these reach every module. Each engine with SIMD has these instructions too.
target_compile_definitions(trilace_core PUBLIC TRILACE_SMALL)
target_compile_options(trilace_core PUBLIC -mbulk-memory -mnontrapping-fptoint
                                           -fno-threadsafe-statics)

# Emscripten, which the package needs anyway, comes with it.
find_program(WASM_OPT wasm-opt HINTS ${trilace_SOURCE_DIR}/build/emscripten/bin REQUIRED)
# Sorted by name, a template's instances lie together, where gzip finds what they share.
target_link_options(trilace_query_wasm PRIVATE LINKER:--keep-section=name)
add_custom_command(TARGET trilace_query_wasm POST_BUILD VERBATIM
  COMMAND ${WASM_OPT} $<TARGET_FILE:trilace_query_wasm> -o $<TARGET_FILE:trilace_query_wasm>
          --enable-simd --enable-bulk-memory --enable-nontrapping-float-to-int --enable-sign-ext
          --low-memory-unused --zero-filled-memory --one-caller-inline-max-function-size=0
          --skip-pass=merge-similar-functions --flatten --rereloop -Oz -Oz
          --reorder-functions-by-name)
