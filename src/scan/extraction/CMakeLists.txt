target_sources(trilace_scan PRIVATE
  extract.cpp image_matching.cpp motion_matching.cpp names.cpp neighbors.cpp texture_needs.cpp)
