# What a toolchain file cannot set, since project() does.
list(APPEND CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES /usr/include)  # so that it is never searched
set(CMAKE_SHARED_MODULE_CREATE_CXX_FLAGS -dynamiclib)  # zig makes no bundles
