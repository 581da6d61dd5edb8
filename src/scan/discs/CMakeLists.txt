target_sources(trilace_scan PRIVATE cue_sheet.cpp disc.cpp ecm.cpp iso9660.cpp pbp.cpp)
