option(TRILACE_PLAIN_CXX "Use no compiler extensions, as with MSVC: slower, with the same results" OFF)

# WebAssembly is compiled by Clang, whose inlining does not depend on the size of the unit.
set(whole_by_default OFF)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32 AND CMAKE_BUILD_TYPE STREQUAL Release)
  set(whole_by_default ON)
endif()
option(TRILACE_WHOLE_MODULES "Compile even hot modules as one unit: less work, but GCC's code may be slower"
       ${whole_by_default})

if(APPLE)
  set(TRILACE_ORIGIN @loader_path)
else()
  set(TRILACE_ORIGIN $ORIGIN)
endif()

# A target's sources are one unit, which instantiates each template once. But what GCC inlines
# depends on the rest of the unit, so hot code is kept apart: each further argument is a unit, as a
# regular expression for its folders. Call this after the last source is added.
function(trilace_split_unit target)
  if(TRILACE_WHOLE_MODULES)
    # One folder's names may shadow another's, which it was not written to see.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-Wno-shadow>)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP rest)
  foreach(folders IN LISTS ARGN)
    set(members ${sources})
    list(FILTER members INCLUDE REGEX "^(${folders})/")
    string(REGEX MATCH "[a-z0-9_]+" group ${folders})
    set_source_files_properties(${members} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Settings for every target of ours, tests and benchmarks included.
function(trilace_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${target} PRIVATE $<$<BOOL:${TRILACE_PLAIN_CXX}>:TRILACE_PLAIN_CXX>)
  # Fused multiply-add is off, since it would make results differ from one processor to the next.
  if(MSVC)
    target_compile_options(${target} PRIVATE /fp:precise /permissive- /utf-8 /bigobj /W4
      $<$<CXX_COMPILER_ID:MSVC>:/Zc:preprocessor> $<$<CXX_COMPILER_ID:Clang>:/clang:-ffp-contract=off>
      $<$<BOOL:${TRILACE_WERROR}>:/WX>)
  elseif(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE -ffp-contract=off $<$<BOOL:${TRILACE_WERROR}>:-Werror>)
    # They take a twentieth of the time, and are of no use to a project that only takes trilace in.
    if(PROJECT_IS_TOP_LEVEL OR TRILACE_WERROR)
      target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wshadow)
    endif()
  endif()
  if(TRILACE_UNITY)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    # GCC takes each included source for a header.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()

# A module is one library, trilace::<name>. HEADERS are its public ones, from include/trilace.
function(trilace_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "HEADERS;SOURCES;USES")
  list(TRANSFORM module_HEADERS PREPEND ${PROJECT_SOURCE_DIR}/include/trilace/)
  list(TRANSFORM module_USES PREPEND trilace::)
  add_library(trilace_${name} ${module_SOURCES})
  add_library(trilace::${name} ALIAS trilace_${name})
  target_sources(trilace_${name} PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include
                                        FILES ${module_HEADERS})
  target_link_libraries(trilace_${name} PUBLIC ${module_USES})
  trilace_configure_target(trilace_${name})
  # Position-independent, so that a static module can go into a plug-in.
  set_target_properties(trilace_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    INSTALL_RPATH ${TRILACE_ORIGIN} WINDOWS_EXPORT_ALL_SYMBOLS ON)
  target_compile_options(trilace_${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
  # Or a DLL would also export the static libraries inside it.
  if(MINGW AND BUILD_SHARED_LIBS)
    target_link_options(trilace_${name} PRIVATE LINKER:--exclude-libs,ALL)
  endif()
  set_property(GLOBAL APPEND PROPERTY TRILACE_MODULES ${name})
endfunction()

# For sources that Highway compiles once for each instruction set. Only its headers are used.
function(trilace_use_highway target)
  trilace_require_header(HIGHWAY_HEADERS hwy/highway.h hwy)
  # Its assertions would call its library.
  target_compile_definitions(${target} PRIVATE HWY_IS_DEBUG_BUILD=0)
  if(MSVC)
    target_include_directories(${target} SYSTEM PRIVATE ${HIGHWAY_HEADERS})
  else()
    # After a cross compiler's own headers, which the same folder may hold for this machine.
    target_compile_options(${target} PRIVATE "SHELL:-idirafter ${HIGHWAY_HEADERS}")
  endif()
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|i.86)$")
    # AVX-512 and later, which are the bits below AVX2's, stay off until they can be tested.
    target_compile_definitions(${target} PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|(HWY_AVX2-1))")
    # On Windows, GCC does not align the stack for the vectors that it spills (its bug 54412).
    if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
      target_compile_options(${target} PRIVATE -Wa,-muse-unaligned-vector-move)
    endif()
  else()
    # Other processors have one instruction set of use here. The second name stops Highway from
    # asking for ARM's optional cryptography, which GCC cannot inline across.
    target_compile_definitions(${target} PRIVATE HWY_COMPILE_ONLY_STATIC TOOLCHAIN_MISS_SYS_AUXV_H)
  endif()
endfunction()
