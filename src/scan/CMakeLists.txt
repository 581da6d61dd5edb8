find_package(fmt REQUIRED)
find_package(ZLIB REQUIRED)

trilace_add_module(scan
  HEADERS scan.h
  SOURCES scan.cpp
          # Searching bytes
          data.cpp finder.cpp signatures.cpp
          # Folders and archives
          archive.cpp archive_walk.cpp cue_sheet_matcher.cpp gzip_reader.cpp rar_headers.cpp
          sources.cpp walker.cpp
          # Extraction
          extract.cpp motion_order.cpp names.cpp neighbors.cpp texture_needs.cpp
  USES core ps1 io)
add_subdirectory(discs)
target_link_libraries(trilace_scan PRIVATE fmt::fmt ZLIB::ZLIB)

if(NOT DEFINED TRILACE_ARCHIVE)
  find_package(LibArchive QUIET)
endif()
option(TRILACE_ARCHIVE "Scan inside archives, with libarchive" ${LibArchive_FOUND})
if(TRILACE_ARCHIVE)
  find_package(LibArchive REQUIRED)
  target_sources(trilace_scan PRIVATE archive_reader.cpp)
  target_link_libraries(trilace_scan PRIVATE LibArchive::LibArchive)
  list(APPEND TRILACE_PACKAGES LibArchive)
  list(APPEND TRILACE_LIBRARIES archive)
else()
  message(STATUS "TRILACE_ARCHIVE is off, so `trilace scan` will open no archives")
  target_sources(trilace_scan PRIVATE no_archive_reader.cpp)
endif()
list(APPEND TRILACE_PACKAGES ZLIB)
list(APPEND TRILACE_LIBRARIES z)
return(PROPAGATE TRILACE_PACKAGES TRILACE_LIBRARIES)
