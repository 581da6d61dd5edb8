target_sources(trilace_io PRIVATE companions.cpp gltf_export.cpp gltf_meshes.cpp gltf_motion.cpp
                                  gltf_primitives.cpp image_files.cpp kinship.cpp model_reader.cpp
                                  motion_file.cpp surface_materials.cpp)
