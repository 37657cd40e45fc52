# shellcheck shell=bash
# Targets that fuzz a program's main(): PROGRAM and ARGS.

# tool <file> <statements>: a program that has `data` and `size` from its last argument, if that is
# no option, or else from standard input.
tool() {
  mkdir -p "$(dirname "$1")"
  printf '#include <%s.h>\n' assert dirent signal stdio stdlib string sys/stat unistd >"$1"
  cat >>"$1" <<END
#define STARTS(text) (size >= sizeof text - 1 && memcmp(data, text, sizeof text - 1) == 0)
static volatile int sink;
static char *volatile kept;
${3:-}
int main(int argc, char **argv) {
  static char data[256];
  if (argc > 1 && strcmp(argv[1], "--check") != 0) return 2;
  FILE *file = argc > 2 ? fopen(argv[argc - 1], "rb") : stdin;
  size_t size = fread(data, 1, sizeof data, file);
  $2
  return (int)size;
}
END
}

test_a_bug_in_a_program_is_found_and_is_red_until_it_is_fixed() {
  local bug='if (STARTS("\x91magic") && data[6] == 77) sink = kept[8];' test
  tool src/tool.cpp "kept = (char *)malloc(8); note(); $bug" 'void note();'
  put src/note.cpp '#include <iostream>\nvoid note() { std::cerr << "said by the program\\n"; }\n'
  put src/CMakeLists.txt 'add_executable(tool tool.cpp $<$<BOOL:1>:$<TARGET_OBJECTS:note>>)
    add_library(note OBJECT note.cpp)\n'
  project CXX <<<'add_subdirectory(src)
    add_fuzz_target(t PROGRAM tool ARGS --check @@)
    target_link_options(tool PRIVATE -Wl,-Map=tool.map)'
  put corpus/t/seed 'an ordinary file'
  configure -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON
  build
  expect grep -q '^OUTPUT(src/tool ' "$BUILD/tool.map"
  cases
  expect_status 0
  expect_case t/seed Passed
  fuzz --time 20000x --seed 1 --jobs 1
  expect_verdict FAIL
  expect_json '.targets[0].findings | map([.state, .kind, .frames[0].function]) == [["saved", "heap-buffer-overflow", "main"]]'
  expect cmp "$(regressions)" <(printf '\x91magicM')
  refute grep -q 'said by the program' "$(jq -r '.targets[0].log' report.json)"
  test=t/$(basename "$(regressions)")
  cases
  expect_case "$test" Failed
  expect_output 'said by the program'
  fuzzkeep debug "$test" <<<'print size'
  expect_output '[$]1 = 7'

  sed -i 's/  size_t size/  struct stat s; if (fstat(fileno(file), \&s) || s.st_size < 10) return 1;\n&/' src/tool.cpp
  build
  cases
  expect_status 0
  expect_case "$test" Passed
  sed -i 's/s.st_size < 10/!fopen("relative.conf", "r")/' src/tool.cpp
  build
  cases
  expect_case "$test" Failed
  expect_case t/seed Failed
  expect_output 'does not read its input; check ARGS'
  fuzz --time 20x --jobs 1
  expect_verdict BLOCKED
  rm -r corpus/t "$BUILD/_fuzzkeep/cache"
  fuzz --time 20x --jobs 1
  expect_verdict INCONCLUSIVE
  expect_output 'the program read no input'
}

test_each_input_has_a_fresh_process_and_folder_and_may_exit_as_it_likes() {
  tool tool.c '
    static int calls;
    DIR *here = opendir(".");
    while (readdir(here)) calls++;
    assert(calls == 2 && strcmp(argv[2], "a \"b\\ ?\?/;c") == 0 && strstr(argv[3], "/input.txt"));
    assert(mkdir("in", 0700) == 0 && symlink(getenv("KEEP"), "in/link") == 0 && chmod("in", 0) == 0);
    assert(unlink(argv[3]) == 0 && symlink(getenv("KEEP"), argv[3]) == 0);
    kept = malloc(size + 1), kept = NULL;
    if (STARTS("A")) exit(77);
    if (STARTS("B")) {
      sink = 1; /* before _exit */
      _exit(1);
    }'
  project <<'END'
add_executable(tool tool.c)
set_target_properties(tool PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/out)
add_fuzz_target(t PROGRAM tool ARGS --check [[a "b\ ??/;c]] @@.txt ENVIRONMENT KEEP=${CMAKE_SOURCE_DIR}/keep)
END
  put keep/file mine
  put corpus/t/a A
  put corpus/t/b B
  configure
  build
  run unprivileged "$BUILD/bin/fuzzkeep" run --time 1200x --jobs 2 --json report.json
  expect_verdict PASS
  refute_output 'one worker ran at a time|warning'
  expect_equal "$(cat keep/file)" mine
  cases
  expect_status 0
  fuzzkeep coverage --json report.json
  expect_json '.reached | .lines == .lines_total'
  configure -DFUZZKEEP_ENGINE=libfuzzer
  fuzz --time 10x
  expect_output 'BLOCKED t: libFuzzer .* cannot fuzz a PROGRAM'
  fuzzkeep bundle bundle
  expect_output 't is a PROGRAM, which a bundle cannot hold'
}

test_signals_reports_and_limits_fail_a_program_that_reads_standard_input() {
  local kind
  tool tool.c '
    signal(SIGSEGV, leave);
    atexit(at_exit);
    if (STARTS("segv")) *(volatile int *)(size + 4) = 1;
    if (STARTS("assertion")) assert(size == 0);
    if (STARTS("signal")) raise(SIGUSR1);
    if (STARTS("undefined-behavior")) sink = 1 << (size + 20);
    if (STARTS("heap-use-after-free")) free(kept = malloc(1));
    if (STARTS("double-free") && fork() == 0) usleep(50000), free(kept = malloc(1)), free(kept);
    while (STARTS("timeout")) sink++;
    for (int i = 0; STARTS("oom") && i < 40; i++) memset(kept = malloc(8 << 20), 1, 8 << 20);' \
    'static void leave(int number) { _exit(number); }
    static void at_exit(void) { sink = kept != NULL && *kept; }'
  project <<<'add_executable(tool tool.c)
    add_fuzz_target(t PROGRAM tool TIMEOUT 1s RSS_LIMIT_MB 200)'
  configure
  build
  for kind in segv assertion signal undefined-behavior heap-use-after-free double-free timeout oom; do
    put "inputs/$kind" "$kind"
  done
  fuzzkeep import t inputs --minimize-time 0 --json report.json
  expect_verdict FAIL
  expect_json '.targets[0].findings | length == 8 and all(.state == "saved" and .size == (.kind | length))'
  expect_json '.targets[0].findings[] | select(.kind == "timeout") | .frames[0].function == "main"'
}

test_a_program_in_cxx_is_built_and_measured_with_a_precompiled_header_and_options_that_are_not_for_c() {
  put lib.cpp 'int one() { return 1; }\n'
  put app.cpp 'int one();\nint main() { return std::vector<int>(1).size() - one(); }\n'
  project C CXX <<<'add_library(lib lib.cpp)
target_compile_options(lib PUBLIC -Werror -fno-rtti)
target_precompile_headers(lib PUBLIC <vector>)
add_executable(app)
target_link_libraries(app lib)
add_fuzz_target(t PROGRAM app)
target_sources(app PRIVATE app.cpp)
add_library(objects OBJECT app.cpp)
target_link_libraries(objects lib)
add_executable(other $<TARGET_OBJECTS:objects>)
target_link_libraries(other lib)
add_compile_options(-Werror -Wstrict-prototypes)
add_fuzz_target(u PROGRAM other)'
  configure
  build
  cases
  expect_case t/@empty Passed
  expect_case u/@empty Passed
  fuzzkeep coverage t
  expect_verdict PASS
  configure -DFUZZKEEP_ENABLE=OFF
  build
}

test_a_program_s_target_is_switched_off_in_a_folder_that_lacks_a_language_of_the_project() {
  put other/CMakeLists.txt 'enable_language(CXX)\n'
  put app/CMakeLists.txt 'add_executable(app app.c)\nadd_fuzz_target(t PROGRAM app)\n'
  put app/app.c 'int main(void) { return 0; }\n'
  project <<<'add_subdirectory(other)
add_subdirectory(app)'
  FK_GENERATOR='Unix Makefiles' configure -DFUZZKEEP_ENABLE=OFF
  build
}

test_a_wrong_program_is_refused() {
  local call
  tool tool.c ''
  for call in 'PROGRAM none:is no target' 'PROGRAM lib:is no executable that' \
    'SOURCES tool.c PROGRAM tool:either SOURCES or PROGRAM' 'ARGS @@:there is no PROGRAM' \
    'PROGRAM tool DEFINITIONS A:does not go with DEFINITIONS' \
    'PROGRAM tool ARGS @@.json -o @@.c:each @@ is the one input' 'PROGRAM handed:because hand hands it' \
    'PROGRAM tool ARGS @@ TIMOUT 1s:did you mean TIMEOUT'; do
    project <<<"add_executable(tool tool.c)
      add_library(lib tool.c)
      add_library(hand INTERFACE)
      target_sources(hand INTERFACE tool.c)
      add_executable(handed)
      target_link_libraries(handed hand)
      add_fuzz_target(t ${call%:*})"
    try_configure
    expect_failure
    expect_output "${call#*:}"
  done
}
