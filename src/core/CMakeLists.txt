trilace_add_room(core
  HEADERS context.h indices.h material.h mesh.h result.h thread_pool.h
  SOURCES adjacency.cpp bounds.cpp float_rounding.cpp local_list.cpp mesh.cpp normals.cpp vertices.cpp)

if(TRILACE_HAS_THREADS)
  target_sources(trilace_core PRIVATE thread_pool.cpp)
  target_link_libraries(trilace_core PRIVATE Threads::Threads)
endif()
