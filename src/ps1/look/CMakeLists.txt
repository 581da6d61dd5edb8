target_sources(trilace_ps1 PRIVATE tim_picture.cpp)
