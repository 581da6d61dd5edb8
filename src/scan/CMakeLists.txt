trilace_require(fmt)
trilace_require(ZLIB)

trilace_add_module(scan
  HEADERS scan.h
  SOURCES scan.cpp
          # Searching bytes
          candidates.cpp data.cpp finder.cpp prefilter.cpp signatures.cpp
          # Folders and archives
          archive.cpp archive_walk.cpp cue_sheet_matcher.cpp gzip_reader.cpp rar_headers.cpp
          sources.cpp walker.cpp
  USES core ps1 io)
# Highway includes it again for every instruction set.
set_source_files_properties(prefilter.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
trilace_use_highway(trilace_scan)
add_subdirectory(discs)
add_subdirectory(extraction)
add_subdirectory(packed)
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

if(NOT DEFINED TRILACE_ZSTD)
  find_package(zstd CONFIG QUIET)
endif()
option(TRILACE_ZSTD "Scan zstd streams inside other data, with libzstd" ${zstd_FOUND})
if(TRILACE_ZSTD)
  find_package(zstd CONFIG REQUIRED)
  target_sources(trilace_scan PRIVATE packed/zstd_decoder.cpp)
  if(TARGET zstd::libzstd_shared)
    target_link_libraries(trilace_scan PRIVATE zstd::libzstd_shared)
  else()
    target_link_libraries(trilace_scan PRIVATE zstd::libzstd_static)
  endif()
  list(APPEND TRILACE_PACKAGES zstd)
  list(APPEND TRILACE_LIBRARIES zstd)
else()
  message(STATUS "TRILACE_ZSTD is off, so `trilace scan` will open no zstd streams inside other data")
  target_sources(trilace_scan PRIVATE packed/no_zstd_decoder.cpp)
endif()
list(APPEND TRILACE_PACKAGES ZLIB)
list(APPEND TRILACE_LIBRARIES z)
return(PROPAGATE TRILACE_PACKAGES TRILACE_LIBRARIES)
