target_sources(trilace_ps1 PRIVATE
  builder.cpp hierarchy.cpp hmd.cpp hmd_animation.cpp hmd_drawing.cpp hmd_joints.cpp hmd_mime.cpp
  hmd_playback.cpp layout.cpp morph_files.cpp packets.cpp pmd.cpp poses.cpp reading.cpp
  rest_pose.cpp tim.cpp tmd.cpp tod.cpp tod_objects.cpp tod_motion.cpp)
add_subdirectory(blitz)
