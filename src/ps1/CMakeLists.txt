trilace_add_module(ps1
  HEADERS ps1_looks.h ps1_model.h ps1_options.h ps1_reading.h
  USES core)
add_subdirectory(read)
add_subdirectory(display)
add_subdirectory(write)
# GCC 12 sees overlaps that are not there when it joins strings (its bug 105329).
target_compile_options(trilace_ps1 PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
