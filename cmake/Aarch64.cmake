# A toolchain file for 64-bit Arm Linux, with Debian's cross compiler.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)

# Highway and fmt are used as headers alone, so the host's packages serve.
list(APPEND CMAKE_PREFIX_PATH /usr/lib/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu/cmake)

# g++ otherwise notes every argument whose passing changed in version 10.
set(CMAKE_CXX_FLAGS_INIT -Wno-psabi)
