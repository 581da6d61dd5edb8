trilace_add_room(core
  HEADERS context.h indices.h material.h mesh.h result.h
  SOURCES bounds.cpp mesh.cpp)
