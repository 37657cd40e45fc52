# Replays with INJECT where there is no clang.
include("${CMAKE_CURRENT_LIST_DIR}/sanitizers.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/inject.cmake")
