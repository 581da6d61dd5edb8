# One ABI in three libraries, so that a program that only orders triangles needs no Highway.
trilace_add_module(c HEADERS trilace.h SOURCES call.cpp context.cpp order.cpp USES core order)
target_compile_definitions(trilace_c PRIVATE TRILACE_VERSION="${PROJECT_VERSION}"
                                             TRILACE_HAS_THREADS=$<BOOL:${TRILACE_HAS_THREADS}>)
if(NOT TARGET trilace_pack)
  return()
endif()

trilace_add_module(c_lace HEADERS dynamic_world_c.h lace_c.h
                   SOURCES dynamic_world.cpp laces.cpp pack.cpp queries.cpp unpack.cpp
                   USES c jobs pack)
target_compile_definitions(trilace_c_lace PRIVATE TRILACE_FILES=$<BOOL:${TRILACE_FILES}>)
if(TRILACE_FILES)
  target_link_libraries(trilace_c_lace PRIVATE trilace::io)
  trilace_add_module(c_verbs HEADERS verbs_c.h SOURCES verbs.cpp USES c pipeline)
endif()
