find_package(tinyobjloader REQUIRED)

trilace_add_tests(io files.cpp cases_test.cpp gltf_test.cpp polygon_test.cpp reading_test.cpp
                  round_trip_test.cpp writing_test.cpp)
target_link_libraries(io_tests PRIVATE tinyobjloader::tinyobjloader)
