# Toolchain file for 64-bit Windows, with the MinGW-w64 that is first on the path.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
# The programs then need none of MinGW's DLLs.
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
