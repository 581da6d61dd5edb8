# Toolchain file for 64-bit Windows, with Debian's MinGW-w64.
set(CMAKE_SYSTEM_NAME Windows)
# Under the name AMD64, `pack` would choose its vector code at run time. That takes Highway's
# library, which Debian does not build for Windows.
set(CMAKE_SYSTEM_PROCESSOR x64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
# The programs then need none of MinGW's DLLs.
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
