# A custom mutator, for a format whose checksum stops plain mutations. See docs/harnesses.md.
find_package(ZLIB REQUIRED)
add_library(note gzip.c note.c)
target_link_libraries(note PRIVATE ZLIB::ZLIB)
target_compile_definitions(note PRIVATE $<$<BOOL:${FUZZKEEP_BUGGY_EXAMPLES}>:NOTE_BUGGY>)
add_fuzz_target(note SOURCES note_fuzz.c gzip_mutator.c LIBRARIES note)
