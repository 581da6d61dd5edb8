target_sources(trilace_ps1 PRIVATE
  builder.cpp hierarchy.cpp hmd.cpp hmd_drawing.cpp layout.cpp packets.cpp pmd.cpp reading.cpp
  tim.cpp tmd.cpp tod.cpp)
