# Finds the libraries that a build cannot do without, or says how to get them.

# For each, by its CMake package: its name in Debian, Homebrew and vcpkg.
set(trilace_packages_of_CLI11 libcli11-dev cli11 cli11)
set(trilace_packages_of_FastFloat libfast-float-dev fast_float fast-float)
set(trilace_packages_of_fmt libfmt-dev fmt fmt)
set(trilace_packages_of_hwy libhwy-dev highway highway)
set(trilace_packages_of_JPEG libjpeg-dev jpeg-turbo libjpeg-turbo)
set(trilace_packages_of_nlohmann_json nlohmann-json3-dev nlohmann-json nlohmann-json)
set(trilace_packages_of_PNG libpng-dev libpng libpng)
set(trilace_packages_of_utfcpp libutfcpp-dev utf8cpp utfcpp)
set(trilace_packages_of_xxHash libxxhash-dev xxhash xxhash)
set(trilace_packages_of_ZLIB zlib1g-dev zlib zlib)

function(trilace_stop_for package)
  list(POP_FRONT trilace_packages_of_${package} debian homebrew vcpkg)
  message(FATAL_ERROR "trilace needs ${package}, which is not found. Get it with one of:\n"
                      "  apt-get install ${debian}\n  brew install ${homebrew}\n  vcpkg install ${vcpkg}\n"
                      "Ordering and strips alone need nothing: -DTRILACE_FILES=OFF.")
endfunction()

macro(trilace_require package)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    trilace_stop_for(${package})
  endif()
endmacro()

# For a library of headers alone, which therefore serves a cross build too.
function(trilace_require_header variable header package)
  find_path(${variable} ${header} NO_CMAKE_FIND_ROOT_PATH PATHS /usr/include PATH_SUFFIXES utf8cpp)
  if(NOT ${variable})
    trilace_stop_for(${package})
  endif()
endfunction()
