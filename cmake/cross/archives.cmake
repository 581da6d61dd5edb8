# libarchive's readers and their decompressors, in the way of libraries.cmake.

provide_sources(BZip2 bzip2 "blocksort|bzlib|(de)?compress|crctable|huffman|randtable" "^$")
provide_sources(lz4 lz4/lib lz4 "^$")

provide_sources(LibLZMA xz-utils/src/liblzma ".+"
                "encod|_mt|_small|tablegen|hardware|outqueue|string_conv|file_info|lzip|microlzma")
target_sources(LibLZMA PRIVATE ${TRILACE_SOURCES}/xz-utils/src/liblzma/lzma/lzma_encoder_presets.c)
set(folders ../common check common delta lz lzma rangecoder simple)
list(TRANSFORM folders PREPEND ${TRILACE_SOURCES}/xz-utils/src/liblzma/)
target_include_directories(LibLZMA PRIVATE ${folders}
                                   SYSTEM PUBLIC ${TRILACE_SOURCES}/xz-utils/src/liblzma/api)
set(features STDBOOL_H STDINT_H INTTYPES_H DECODERS CHECK_CRC32 CHECK_CRC64 CHECK_SHA256
             DECODER_LZMA1 DECODER_LZMA2 DECODER_DELTA DECODER_X86 DECODER_POWERPC DECODER_IA64
             DECODER_ARM DECODER_ARMTHUMB DECODER_ARM64 DECODER_SPARC)
list(TRANSFORM features PREPEND HAVE_)
target_compile_definitions(LibLZMA PUBLIC LZMA_API_STATIC PRIVATE ${features})

set(TRILACE_ARCHIVE ON)
if(WIN32)
  set(other_system posix)
else()
  set(other_system windows)
endif()
provide_sources(LibArchive libarchive/libarchive "[a-z0-9_]+"
                "write|disk|extract|match|xar|getdate|pack_dev|mtree|_all|by_code|set_format|${other_system}")
target_link_libraries(LibArchive PRIVATE BZip2 LibLZMA lz4 ZLIB zstd $<$<PLATFORM_ID:Windows>:bcrypt>)
target_compile_definitions(LibArchive PUBLIC LIBARCHIVE_STATIC PRIVATE HAVE_CONFIG_H)
target_include_directories(LibArchive PRIVATE ${PROJECT_BINARY_DIR}/libarchive)
block()
  set(features BZLIB_H LIBBZ2 LZMA_H LIBLZMA LZ4_H LIBLZ4 ZLIB_H LIBZ ZSTD_H LIBZSTD
    CTYPE_H ERRNO_H FCNTL_H INTTYPES_H LIMITS_H LOCALE_H SIGNAL_H STDARG_H STDINT_H STDLIB_H STRING_H
    SYS_STAT_H SYS_TYPES_H TIME_H UNISTD_H WCHAR_H WCTYPE_H
    INT16_T INT32_T INT64_T INTMAX_T UINT8_T UINT16_T UINT32_T UINT64_T UINTMAX_T WCHAR_T EILSEQ
    DECL_INT32_MAX DECL_INT32_MIN DECL_INT64_MAX DECL_INT64_MIN DECL_INTMAX_MAX DECL_INTMAX_MIN
    DECL_SIZE_MAX DECL_SSIZE_MAX DECL_UINT32_MAX DECL_UINT64_MAX DECL_UINTMAX_MAX
    MBRTOWC MEMMOVE SETLOCALE STRCHR STRDUP STRERROR STRRCHR WCRTOMB WCSCMP WCSCPY WCSLEN WMEMCMP
    WMEMCPY WMEMMOVE)
  if(WIN32)
    list(APPEND features BCRYPT_H DIRECT_H IO_H PROCESS_H WINCRYPT_H WINDOWS_H WINIOCTL_H)
    set(SIZEOF_WCHAR_T 2)
    set(gid_t short)
    set(id_t short)
    set(uid_t short)
  else()
    list(APPEND features ARC4RANDOM_BUF FCNTL LANGINFO_H MKSTEMP NL_LANGINFO PIPE POLL POLL_H
                         POSIX_SPAWNP SPAWN_H SYS_WAIT_H)
    set(SIZEOF_WCHAR_T 4)
  endif()
  foreach(feature IN LISTS features)
    set(HAVE_${feature} ON)
  endforeach()
  configure_file(${TRILACE_SOURCES}/libarchive/build/cmake/config.h.in libarchive/config.h)
endblock()
# Zig has no headers of Apple's cryptography, which only encrypted archives would need. Without a
# version of the system, libarchive does not ask for them.
file(CONFIGURE OUTPUT libarchive/AvailabilityMacros.h CONTENT "")
