# The libraries that trilace looks for, for a system that has no packages of them here. Headers come
# from this machine, and the rest is compiled from Debian's sources in TRILACE_SOURCES. Their own
# builds would take minutes to probe the compiler, and to compile encoders that nothing here calls.

set(TRILACE_SOURCES "" CACHE PATH "Holds a folder for each source package")
set(headers ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${headers}/draco)
include_directories(SYSTEM ${headers})

# Makes `find_package` succeed, and `name` stand for `target`.
function(provide package name target)
  file(TOUCH ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${package}Config.cmake)
  add_library(${name} ALIAS ${target})
endfunction()

# Each is linked to alone, since its folder also holds the headers of this machine's C library.
foreach(name CLI fast_float fmt hwy nlohmann utf8 utf8.h xxhash.h)
  find_path(${name}_FOLDER ${name} PATHS /usr/include PATH_SUFFIXES utf8cpp
            NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  file(CREATE_LINK ${${name}_FOLDER}/${name} ${headers}/${name} SYMBOLIC)
endforeach()
foreach(variable HIGHWAY_HEADERS UTFCPP_INCLUDE_DIR XXHASH_HEADERS)
  set(${variable} ${headers})
endforeach()
add_library(header_only INTERFACE)
# fmt 9's own `consteval` calls are errors to Clang 20 and later.
target_compile_definitions(header_only INTERFACE FMT_HEADER_ONLY FMT_CONSTEVAL=)
provide(CLI11 CLI11::CLI11 header_only)
provide(FastFloat FastFloat::fast_float header_only)
provide(fmt fmt::fmt header_only)
provide(nlohmann_json nlohmann_json::nlohmann_json header_only)

# Compiles the files below `folder` that match `wanted` but not `unwanted`.
function(provide_sources package folder wanted unwanted)
  set(folder ${TRILACE_SOURCES}/${folder})
  file(GLOB_RECURSE sources RELATIVE ${folder} ${folder}/*)
  list(FILTER sources INCLUDE REGEX "^(${wanted})\\.(c|cc|cpp)$")
  list(FILTER sources EXCLUDE REGEX "${unwanted}")
  list(TRANSFORM sources PREPEND ${folder}/)
  add_library(${package} STATIC EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${package} SYSTEM PUBLIC ${folder})
  target_compile_options(${package} PRIVATE -w)
  provide(${package} ${package}::${package} ${package})
endfunction()

provide_sources(ZLIB zlib "[a-z0-9]+" "^gz")

provide_sources(PNG libpng1.6 "png[a-z]*" test)
configure_file(${TRILACE_SOURCES}/libpng1.6/scripts/pnglibconf.h.prebuilt ${headers}/pnglibconf.h COPYONLY)
target_link_libraries(PNG PRIVATE ZLIB)
target_compile_definitions(PNG PRIVATE PNG_ARM_NEON_OPT=0)
# Or they take macOS for the classic Mac OS.
if(APPLE)
  target_compile_definitions(ZLIB PRIVATE fdopen=fdopen)
  target_compile_options(PNG PRIVATE "SHELL:-include math.h")
endif()

# The decoder, less the files that its others include.
provide_sources(JPEG libjpeg-turbo "j(aricom|comapi|d[a-z]+|error|idct[a-z]+|mem[a-z]+|quant.|simd_none|utils)"
                "ext\\.c")
block()
  set(JPEG_LIB_VERSION 62)
  set(LIBJPEG_TURBO_VERSION_NUMBER 0)
  set(BITS_IN_JSAMPLE 8)
  set(D_ARITH_CODING_SUPPORTED ON)
  set(MEM_SRCDST_SUPPORTED ON)
  set(INLINE inline)
  set(SIZE_T ${CMAKE_SIZEOF_VOID_P})
  foreach(name jconfig.h jconfigint.h jversion.h)
    configure_file(${TRILACE_SOURCES}/libjpeg-turbo/${name}.in ${headers}/${name})
  endforeach()
endblock()

set(TRILACE_DRACO ON)
provide_sources(draco draco/src "draco/(attributes|compression|core|mesh|metadata|point_cloud)/.+"
                "test|encod|builder|cleanup|stripifier|equivalent")
set_target_properties(draco PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set(features BACKWARDS_COMPATIBILITY MESH_COMPRESSION NORMAL_ENCODING POINT_CLOUD_COMPRESSION
             PREDICTIVE_EDGEBREAKER STANDARD_EDGEBREAKER)
list(TRANSFORM features REPLACE .+ "#define DRACO_\\0_SUPPORTED\n")
string(JOIN "" features ${features})
file(CONFIGURE OUTPUT ${headers}/draco/draco_features.h CONTENT "${features}")

set(TRILACE_ZSTD ON)
provide_sources(zstd libzstd/lib "(common|decompress)/.+" "^$")
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM ZSTD_TRACE=0)
add_library(zstd::libzstd_static ALIAS zstd)

set(TRILACE_OPENCTM ON)
provide_sources(openctm openctm/lib ".+" "^$")
target_include_directories(openctm PRIVATE ${TRILACE_SOURCES}/openctm/lib/liblzma)
target_compile_definitions(openctm PUBLIC OPENCTM_STATIC PRIVATE LZMA_PREFIX_CTM)
add_library(trilace::openctm ALIAS openctm)
