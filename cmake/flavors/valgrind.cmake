# Clang with coverage and no sanitizer, to run under Valgrind where MSan would report falsely.
include("${CMAKE_CURRENT_LIST_DIR}/libfuzzer.cmake")
list(FILTER compile EXCLUDE REGEX "^-f(no-)?sanitize[=-][^c]|^-O")
# Optimized code and comparison hooks both use values that the program does not. Valgrind before
# 3.20 cannot read clang's DWARF 5.
set(link -fsanitize-coverage=inline-8bit-counters,pc-table)
list(APPEND compile -O0 -gdwarf-4 ${link})
