target_sources(trilace_scan PRIVATE save_states.cpp unpacker.cpp)
