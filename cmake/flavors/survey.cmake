# A coverage build of the project's libraries, for `fuzzkeep new`. It is a tree of its own, because
# modules/Survey.cmake links every library there, which fails on one that the project never links.
include("${CMAKE_CURRENT_LIST_DIR}/coverage.cmake")
