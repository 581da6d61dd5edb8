target_sources(trilace_io PRIVATE model_reader.cpp)
