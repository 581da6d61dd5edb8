# Toolchain file for Apple silicon, with Zig's Clang and its copy of the system's headers.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(target -target aarch64-macos.13.3)
set(CMAKE_C_COMPILER zig cc ${target})
set(CMAKE_CXX_COMPILER zig c++ ${target})
find_program(CMAKE_AR llvm-ar-19 REQUIRED)
find_program(CMAKE_RANLIB llvm-ranlib-19 REQUIRED)
find_program(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool-19 REQUIRED)
