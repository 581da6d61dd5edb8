target_sources(trilace_io PRIVATE model_writer.cpp texture_pictures.cpp)
