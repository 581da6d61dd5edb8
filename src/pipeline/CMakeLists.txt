trilace_require(FastFloat)
trilace_require(fmt)
trilace_require(nlohmann_json)

trilace_add_module(pipeline
  HEADERS pipeline.h report.h verbs.h
  SOURCES compared_images.cpp consoles.cpp format_allowance.cpp
          convert.cpp environment.cpp folder.cpp info.cpp lace_report.cpp
          linked_files.cpp optimize.cpp options.cpp order_report.cpp pack.cpp
          ps1_report.cpp report.cpp rewrite.cpp rewrite_options.cpp scan.cpp
          simplification.cpp simplify.cpp strip.cpp verbs.cpp verify.cpp view.cpp
          json.cpp table.cpp
          queries/nearest.cpp queries/overlap.cpp queries/querying.cpp queries/raycast.cpp
          queries/skipping.cpp queries/sweep.cpp
  USES core simplify pack jobs io scan view)
target_link_libraries(trilace_pipeline PRIVATE fmt::fmt $<BUILD_INTERFACE:FastFloat::fast_float>
                                               $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# Nothing here is hot, and it compiles much faster.
target_compile_options(trilace_pipeline PRIVATE $<$<CONFIG:Release>:-O1>)
