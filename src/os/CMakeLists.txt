trilace_require(fmt)
# Its CMake package names its target differently from version to version.
trilace_require_header(UTFCPP_INCLUDE_DIR utf8.h utfcpp)

trilace_add_module(os
  HEADERS files.h
  SOURCES file_keys.cpp input_stream.cpp memory_files.cpp paths.cpp sink.cpp temporary_file.cpp
          text.cpp
  USES core)
if(EMSCRIPTEN)
  target_sources(trilace_os PRIVATE process_posix.cpp system_wasm.cpp)
elseif(WIN32)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12.3)
    message(FATAL_ERROR "On Windows, files need GCC 12.3 or later: before that, std::filesystem "
                        "garbles names that are not ASCII (its bug 95048).")
  endif()
  target_sources(trilace_os PRIVATE win32/files.cpp win32/mapping.cpp win32/process.cpp
                                    win32/system.cpp win32/win32.cpp)
else()
  target_sources(trilace_os PRIVATE files_posix.cpp mapping_posix.cpp process_posix.cpp
                                    system_posix.cpp)
endif()
# libc++ deprecates `no_message_available`.
target_compile_options(trilace_os PRIVATE $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-deprecated-declarations>)
target_link_libraries(trilace_os PRIVATE fmt::fmt)
target_include_directories(trilace_os SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
# For the installed package: what a program that links the static library needs too.
list(APPEND TRILACE_PACKAGES fmt)
list(APPEND TRILACE_LIBRARIES fmt)
return(PROPAGATE TRILACE_PACKAGES TRILACE_LIBRARIES)
