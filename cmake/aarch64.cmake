# Toolchain file for 64-bit ARM Linux, with Debian's cross compiler.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
# Notes on how GCC 9 passed arguments are of no use here.
set(CMAKE_CXX_FLAGS_INIT -Wno-psabi)
