target_sources(trilace_scan PRIVATE save_states.cpp stream_budget.cpp unpacker.cpp)
