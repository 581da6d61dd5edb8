find_package(tinyobjloader REQUIRED)

trilace_add_tests(io files.cpp assembly_test.cpp cases_test.cpp decoders_test.cpp gltf_test.cpp
                  number_rows_test.cpp polygon_test.cpp reading_test.cpp round_trip_test.cpp
                  large_test.cpp replacing_test.cpp shrinking_test.cpp writing_test.cpp
                  material_test.cpp memory_files_test.cpp meshopt_test.cpp picture_builder_test.cpp)
target_link_libraries(io_tests PRIVATE trilace::scan trilace::view tinyobjloader::tinyobjloader
                                       $<TARGET_NAME_IF_EXISTS:trilace::openctm>)
target_compile_definitions(io_tests PRIVATE TRILACE_DRACO=$<BOOL:${TRILACE_DRACO}>
                                            TRILACE_OPENCTM=$<BOOL:${TRILACE_OPENCTM}>)
