target_sources(trilace_scan PRIVATE chd.cpp cue_sheet.cpp disc.cpp ecm.cpp iso9660.cpp pbp.cpp)
