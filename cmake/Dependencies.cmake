# Everything is compiled in or linked statically, so a program needs only the C and C++ runtimes.

find_package(Threads REQUIRED)
find_path(CUKILN_FMT_INCLUDE fmt/core.h REQUIRED)
find_path(CUKILN_RAPIDJSON_INCLUDE rapidjson/encodedstream.h REQUIRED)
find_path(CUKILN_XXHASH_INCLUDE xxhash.h REQUIRED)
find_library(CUKILN_ZSTD NAMES libzstd.a zstd REQUIRED)
find_library(CUKILN_LZ4 NAMES liblz4.a lz4 REQUIRED)

target_include_directories(cukiln_internal SYSTEM INTERFACE
  ${CUKILN_FMT_INCLUDE} ${CUKILN_RAPIDJSON_INCLUDE} ${CUKILN_XXHASH_INCLUDE})
set(CUKILN_DEPENDENCIES Threads::Threads ${CMAKE_DL_LIBS}
    $<BUILD_INTERFACE:${CUKILN_ZSTD}> $<INSTALL_INTERFACE:zstd>
    $<BUILD_INTERFACE:${CUKILN_LZ4}> $<INSTALL_INTERFACE:lz4>)
