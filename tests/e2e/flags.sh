# shellcheck shell=bash
# What becomes of the project's flags in an instrumented build.

# Each library has one bug, and its own way of hiding it.
disarming_project() {
  put copy.c '#include <string.h>\nchar name[256];
    void bug(const unsigned char *d, size_t n) { if (n) memcpy(name, d, d[0] % 64); }'
  put defines.c '#define _FORTIFY_SOURCE 2\n#include "copy.c"'
  put assert.c '#include <assert.h>\nvoid bug(const unsigned char *d, unsigned long n) { assert(n == 0); }'
  put overflow.c 'int sum;\nvoid bug(const unsigned char *d, unsigned long n) { sum = 2147483647 + (int)n; }'
  put read.c 'int sum;\nvoid bug(const unsigned char *d, unsigned long n) { if (n) sum = d[n]; }'
  # The value of `limit` is in an archive, and the largest size of `rest` comes last.
  put common.c '#include <string.h>\nchar name[16], rest[1];\nint limit;\nvoid fill(void);
    void bug(const unsigned char *d, size_t n) { fill(); if (n) memset(name, rest[0], (size_t)limit); }'
  put fill.c '#include <string.h>\nchar name[16], rest[400];\nvoid fill(void) { memset(rest, 1, 400); }'
  put limit.c 'int limit = 17;'
  put merged.c 'volatile int sum;\nvoid bug(const unsigned char *d, unsigned long n) { if (n) switch (d[0]) {
    case 63: sum = d[n]; break;\n case 1: sum = d[n - 1]; break;\n case 2: sum = d[n / 2]; } }'
  harness t.c 'bug(data, size);' 'void bug(const uint8_t *, size_t);'
  project <<'EOF'
function(hide name source)
  configure_file(${source} ${name}.c COPYONLY)
  add_library(${name} ${CMAKE_BINARY_DIR}/${name}.c)
  target_include_directories(${name} PRIVATE .)
  set_source_files_properties(${CMAKE_BINARY_DIR}/${name}.c PROPERTIES COMPILE_OPTIONS "${ARGN}")
  add_fuzz_target(${name} SOURCES t.c LIBRARIES ${name} CORPUS corpus/t LINK_OPTIONS -Wl,-O1,-s)
endfunction()
hide(fortify_wp copy.c -O2 -Wp,-D_FORTIFY_SOURCE=2)
hide(fortify_x copy.c -O2 -Xpreprocessor -D_FORTIFY_SOURCE=2)
hide(fortify_code defines.c -O2)
hide(ndebug assert.c -D NDEBUG=1)
hide(ndebug_wp assert.c -Wp,-DA,-D,NDEBUG)
hide(ndebug_x assert.c -Xpreprocessor -DNDEBUG)
hide(recovery overflow.c -fsanitize-recover=all)
hide(none read.c -fno-sanitize=all)
hide(merged merged.c)
hide(common common.c -fcommon)
add_library(limit limit.c fill.c)
target_compile_options(limit PRIVATE -fcommon)
target_link_libraries(common limit)
EOF
  put corpus/t/crash-1 '?'
}

test_no_flag_disarms_a_check() {
  disarming_project
  configure -DCMAKE_NINJA_FORCE_RESPONSE_FILE=ON
  fuzz --time 8x
  expect_json '[.targets[].findings[0].kind] == [range(3) | "heap-buffer-overflow"] +
    [range(3) | "assertion"] + ["undefined-behavior"] + [range(2) | "heap-buffer-overflow"] +
    ["global-buffer-overflow"]'
  expect_json '.targets[-1].findings[0].frames | any(.function == "fill") | not'
  expect_output 'merged\.c:3$'
  expect_json 'all(.targets[].findings[0].frames; any(.function == "bug"))'
  expect_output 'none: warning: the instrumented build ignores -fno-sanitize=all \(none\)'
}

test_no_flag_disarms_a_check_in_a_tree_that_gcc_instruments_in_place() {
  disarming_project
  mv corpus/t/crash-1 corpus/t/seed
  configure -DFUZZKEEP_INSTRUMENT=ON
  build
  cases
  expect_output '10 tests failed out of 20'
  expect_equal "$(grep -c '/seed (Failed)' "$OUT")" 10
  expect_output global-buffer-overflow
}

test_one_check_more_or_less_is_kept() {
  put more.c 'unsigned sum;\nvoid run(const unsigned char *d, unsigned long n) { if (n) sum = 100u - d[0]; }'
  put less.c 'unsigned sum;\nint twice(int);\nint known(int x) { return 1 << x; }
    void run(const unsigned char *d, unsigned long n) { if (n > 8) sum = *(unsigned *)(d + 1) + twice(1 << 30) + known(40); }'
  put wraps.c 'int twice(int x) { return x * 2; }'
  put known.txt 'shift-exponent:known\n'
  harness t.c 'run(data, size);' 'void run(const uint8_t *, size_t);'
  project <<'EOF'
add_library(more more.c)
target_compile_options(more PRIVATE -fsanitize=unsigned-integer-overflow)
target_link_options(more INTERFACE -fsanitize=unsigned-integer-overflow)
add_fuzz_target(more SOURCES t.c LIBRARIES more TIME 2m)
add_library(less less.c)
add_library(wraps OBJECT wraps.c)
target_compile_options(wraps PRIVATE -fwrapv)
add_fuzz_target(less SOURCES t.c LIBRARIES less wraps TIME 2000x
  ENVIRONMENT "UBSAN_OPTIONS=suppressions=${CMAKE_SOURCE_DIR}/known.txt")
EOF
  put corpus/less/seed 0123456789
  configure -DCMAKE_C_COMPILER=clang '-DCMAKE_C_FLAGS=-fno-sanitize=alignment -fcommon' \
    -DFUZZKEEP_EXTRA_FLAGS=-fno-sanitize=return
  fuzz more
  expect_verdict FAIL
  expect_output 'unsigned.integer.overflow'
  fuzz less
  expect_verdict PASS
  expect_json '.targets[0].checks_off | map(sub("[ /].*"; "")) ==
    ["-fno-sanitize=alignment", "-fno-sanitize=return", "suppressions="]'
  expect_output 'limit: signed overflow is no failure in wraps: '
}

test_shared_libraries_with_hidden_symbols_clones_and_cxx_fuzz_from_c() {
  cat >word.c <<'EOF'
#ifdef __x86_64__
__attribute__((target_clones("avx2", "default")))
#endif
int starts(const unsigned char *d, unsigned long n) { return n > 0 && d[0] == 'G'; }
__attribute__((visibility("default"))) int word(const unsigned char *d, unsigned long n) { return starts(d, n); }
EOF
  cat >shape.cc <<'EOF'
struct Shape { virtual ~Shape() {} virtual int at(const unsigned char *d, unsigned long n) { return d[n]; } };
Shape *one = new Shape;
extern "C" __attribute__((visibility("default"))) int past(const unsigned char *d, unsigned long n) { return one->at(d, n); }
EOF
  harness t.c 'if (word(data, size)) sink = past(data, size);' \
    'int word(const uint8_t *, size_t), past(const uint8_t *, size_t);'
  project C CXX <<'EOF'
add_library(word SHARED word.c)
add_library(shape SHARED shape.cc)
add_fuzz_target(t SOURCES t.c LIBRARIES word shape TIME 2m LINK_OPTIONS -Wl,--exclude-libs,ALL)
EOF
  configure -DCMAKE_{C,CXX}_VISIBILITY_PRESET=hidden -DCMAKE_SHARED_LINKER_FLAGS=-Wl,-z,now,-z,defs
  fuzz
  expect_verdict FAIL
  expect_equal "$(cat "$(regressions)")" G
}

test_a_library_without_rtti_fuzzes_and_the_report_names_the_lost_check() {
  put reader.h 'struct Reader { virtual ~Reader(); virtual bool read(unsigned long n); };\nReader &reader();'
  put reader.cc '#include "reader.h"\nReader::~Reader() {}\nbool Reader::read(unsigned long n) { return n > 2; }
    Reader &reader() { static Reader one; return one; }'
  harness t.cc 'if (reader().read(size)) sink = 1;' '#include "reader.h"'
  project CXX <<'EOF'
add_library(reader reader.cc)
set_source_files_properties(reader.cc PROPERTIES COMPILE_FLAGS -fno-rtti)
add_fuzz_target(t SOURCES t.cc LIBRARIES reader TIME 2000x)
add_fuzz_target(apart SOURCES apart.cc TIME 2000x)
EOF
  harness apart.cc 'Node node; if (size > 0) kept = static_cast<Text *>(&node);' \
    'struct Node { virtual ~Node() {} }; struct Text : Node {};'
  configure
  fuzz
  expect_json '[.targets[].verdict] == ["PASS", "FAIL"] and .targets[0].checks_off == []'
  expect_output 'limit: .*vptr.* in reader, .*-fno-rtti'
  rm -r corpus

  # The flag comes from add_definitions(), and the code is a plugin.
  put plugin/CMakeLists.txt 'add_definitions(-fno-rtti)\nadd_library(reader MODULE ../reader.cc)'
  harness t.cc 'static auto get = (Reader &(*)())dlsym(dlopen("plugin/libreader.so", RTLD_NOW), "_Z6readerv");
    if (get().read(size)) sink = 1;' '#include <dlfcn.h>
    #include "reader.h"'
  project CXX <<<'add_subdirectory(plugin)
    add_fuzz_target(t SOURCES t.cc LIBRARIES dl TIME 2000x)
    add_dependencies(t_fuzz_harness reader)'
  fuzz
  expect_verdict PASS
}

test_code_that_asks_whether_it_has_libcxx_fuzzes_without() {
  harness t.cc 'if (STARTS("Go")) abort();' '#if __has_include(<__config>)
    #include <__config>
    #endif'
  project CXX <<<'add_fuzz_target(t SOURCES t.cc TIME 2m)'
  configure
  fuzz
  expect_verdict FAIL
}

test_a_project_on_libcxx_fuzzes() {
  harness t.cc 'try { throw std::runtime_error(std::string(data, data + size)); } catch (const std::exception &) {}
    if (STARTS("Go")) throw std::logic_error("no");' '#include <stdexcept>
    #include <string>'
  project CXX <<<'add_fuzz_target(t SOURCES t.cc LIBRARIES c++ TIME 2m)'
  configure -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_CXX_FLAGS=-stdlib=libc++
  fuzz
  expect_verdict FAIL
  refute_output prebuilt
  expect_equal "$(cat "$(regressions)")" Go
  expect_json '.targets[0].findings[0] | .kind == "uncaught-exception" and (.signature | contains("std::logic_error"))'
}

test_a_launcher_and_flags_inside_cc_serve_every_build() {
  # shellcheck disable=SC2016 # for the script
  put launch '#!/bin/sh\nexec "$@"\n' && chmod +x launch
  project <<<'add_fuzz_target(t SOURCES t.c TIME 2m)'
  harness t.c 'if (STARTS("Go")) sink = data[size + FROM_CC];'
  CC="$PWD/launch gcc -DFROM_CC=0" ok cmake -S . -B "$BUILD" -G Ninja "-DFUZZKEEP_PROGRAM=$FK_PROGRAM"
  fuzz
  expect_verdict FAIL
  expect_json '.targets[0].warnings == []'
  ok cmake "$BUILD" -DFUZZKEEP_CLANG=/no/such/clang
  cases
  expect_case "t/$(basename "$(regressions)")" Failed
  expect_output heap-buffer-overflow
}
