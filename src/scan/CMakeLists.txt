find_package(fmt REQUIRED)
find_package(LibArchive REQUIRED)

trilace_add_room(scan
  HEADERS scan.h
  SOURCES scan.cpp
          # Searching bytes
          data.cpp file_posix.cpp finder.cpp signatures.cpp
          # Folders, archives and discs
          archive.cpp archive_walk.cpp cue_sheet.cpp disc.cpp iso9660.cpp sheet_shelf.cpp
          sources.cpp walker.cpp
          # Extraction
          extract.cpp names.cpp neighbours.cpp texture_needs.cpp
  USES core ps1 io)
target_link_libraries(trilace_scan PRIVATE fmt::fmt LibArchive::LibArchive)
list(APPEND TRILACE_PACKAGES LibArchive)
list(APPEND TRILACE_LIBRARIES archive)
return(PROPAGATE TRILACE_PACKAGES TRILACE_LIBRARIES)
