target_sources(trilace_ps1 PRIVATE bff.cpp psi.cpp psi_motion.cpp spt.cpp)
