trilace_add_room(ps1
  HEADERS ps1_looks.h ps1_model.h ps1_reading.h
  USES core)
add_subdirectory(read)
add_subdirectory(look)
add_subdirectory(write)
