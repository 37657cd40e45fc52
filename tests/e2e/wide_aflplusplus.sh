# shellcheck shell=bash disable=SC2119
# AFL++ as the engine.
# shellcheck source=tests/support/loop.sh
source "$FK_ROOT/tests/support/loop.sh"

test_the_loop_finds_a_bug_in_a_shared_library() {
  magic_project "add_subdirectory(\"$FK_ROOT\" fuzzkeep)"
  configure -DFUZZKEEP_ENGINE=aflplusplus -DBUILD_SHARED_LIBS=ON
  whole_loop
  expect_json '.engine == "AFL++"' corpus/t/.fuzzkeep/crash-*.json
  # Without its fork server, AFL++ would keep crashes to itself.
  AFL_NO_FORKSRV=1 fuzz --time 6000x --jobs 2
  expect_verdict PASS
  expect_json '.targets[0] | .executions == 6000 and .coverage > 3'
  expect test -n "$(ls "$BUILD/_fuzzkeep/cache/t")"
  fuzz --time 2x --jobs 1
  expect_verdict INCONCLUSIVE
}

test_every_kind_of_failure_is_found_and_saved() {
  # shellcheck disable=SC2016
  project <<<'foreach(kind assertion exit leak oom input-modified undefined-behavior)
      add_fuzz_target(${kind} SOURCES t.c ENVIRONMENT KIND=${kind} RSS_LIMIT_MB 300)
    endforeach()
    add_fuzz_target(timeout SOURCES t.c ENVIRONMENT KIND=timeout TIMEOUT 300ms)'
  harness t.c 'if (!STARTS("!\1key\377")) return 0; /* no dictionary has it, so this needs CmpLog */
    assert(!IS("assertion"));
    if (IS("exit")) _exit(0);
    if (IS("leak")) { kept = malloc(9); kept = NULL; }
    while (IS("timeout")) sink = 1;
    while (IS("oom")) kept = memset(malloc(50 << 20), 1, 50 << 20);
    if (IS("input-modified")) *(uint8_t *)data = 0;
    if (IS("undefined-behavior")) sink = INT_MAX - 32 + data[0];' \
    '#define IS(kind) (strcmp(getenv("KIND"), kind) == 0)'
  configure -DFUZZKEEP_ENGINE=aflplusplus
  fuzz --time 20m --minimize-time 0 --seed 1 --jobs 1
  expect_verdict FAIL
  expect_json '.targets | length == 7 and all(.findings[0].kind == .name and .findings[0].reproducible)'
  expect no_own_processes
}

test_a_cxx_property_is_fuzzed_through_a_wide_comparison() {
  mkdir 'my dir@2' && cd 'my dir@2' || return
  project CXX <<<'add_fuzz_target(t SOURCES t.cc DICTIONARY words ENGINE_ARGS -only_ascii=1 TIME 5m)'
  put words '"word"'
  put t.cc '#include <fuzzkeep/fuzzkeep.h>
    FK_PROPERTY(p, t) { FK_CHECK(t, fk_int(t, "n", 0, 4294967295) != 0x5eed1234); }'
  FK_CLANG=clang-19 configure -DFUZZKEEP_ENGINE=aflplusplus
  fuzz --seed 1 --jobs 1
  expect_verdict FAIL
  expect_output 'AFL\+\+ ignores ENGINE_ARGS -only_ascii=1.*n = 1592594996'
  refute_output 'does not call'
  expect grep -q 'Loaded [1-9][0-9]* extra' "$BUILD"/_fuzzkeep/runs/*/t/engine.log
}

test_a_custom_mutator_that_is_not_called_gets_a_warning() {
  project <<<'add_fuzz_target(with SOURCES t.c mutator.c)
    add_fuzz_target(without SOURCES t.c)'
  harness t.c 'sink = size > 3;'
  put mutator.c '#include <stddef.h>
    size_t LLVMFuzzerCustomMutator(char *data, size_t size, size_t most, unsigned seed) { return size; }'
  configure -DFUZZKEEP_ENGINE=aflplusplus
  fuzz --time 6000x --jobs 1
  expect_verdict PASS
  expect_output 'with: warning: AFL\+\+ does not call LLVMFuzzerCustomMutator'
  refute_output 'without: warning'
}

# The System V segments that the given processes made.
segments_of() {
  awk -v makers=" $* " 'index(makers, " " $5 " ")' /proc/sysvipc/shm
}

no_segments_of() {
  [[ -z $(segments_of "$@") ]]
}

both_workers_mutate() {
  [[ $(cat "$BUILD"/_fuzzkeep/runs/*/t/engine.log 2>/dev/null | grep -ac 'ready to roll') -ge 2 ]]
}

test_a_killed_run_leaves_no_process_and_no_shared_memory() {
  project <<<'add_fuzz_target(t SOURCES t.c)'
  harness t.c 'sink = size > 3;'
  configure -DFUZZKEEP_ENGINE=aflplusplus
  start "$BUILD/bin/fuzzkeep" run --time 1000000000x --jobs 2
  eventually both_workers_mutate
  local workers
  mapfile -t workers < <(sed -n 's/^fuzzkeep: worker \([0-9]*\),.*/\1/p' "$BUILD"/_fuzzkeep/runs/*/t/engine.log)
  refute no_segments_of "${workers[@]}"
  # shellcheck disable=SC2154 # set by start
  kill -KILL "$pid"
  finish
  eventually no_own_processes
  eventually no_segments_of "${workers[@]}"
}

test_an_unknown_engine_is_refused_and_one_without_its_runtime_blocks() {
  project <<<'add_fuzz_target(t SOURCES t.c)'
  harness t.c ''
  try_configure -DFUZZKEEP_ENGINE=afl
  expect_failure
  expect_output 'write auto, havoc, libfuzzer or aflplusplus'
  configure -DFUZZKEEP_ENGINE=aflplusplus
  mkdir bin && cp "$(command -v afl-fuzz)" bin
  PATH=$PWD/bin:$PATH fuzz
  expect_verdict BLOCKED
  expect_output 'has no afl-compiler-rt.o'
}

test_a_plugin_that_is_closed_a_child_and_a_sequence_get_the_same_verdicts() {
  project <<'END'
add_library(plugin MODULE plugin.c)
add_fuzz_target(t SOURCES t.c LIBRARIES ${CMAKE_DL_LIBS} DEFINITIONS PLUGIN="$<TARGET_FILE:plugin>")
add_dependencies(t_fuzz_harness plugin)
END
  put plugin.c 'volatile int seen;\nvoid parse(unsigned long size) { if (size > 3) seen++; }'
  harness t.c 'static int calls;
    void *plugin = dlopen(PLUGIN, RTLD_NOW);
    ((void (*)(size_t))dlsym(plugin, "parse"))(size);
    dlclose(plugin);
    int status = 0;
    if (++calls % 100 == 0 && fork() == 0) exit(0);
    wait(&status);
    assert(status == 0 && (calls < 300 || !getenv("BUG")));' '#include <dlfcn.h>
    #include <sys/wait.h>'
  configure -DFUZZKEEP_ENGINE=aflplusplus
  fuzz --time 3000x --jobs 1
  expect_verdict PASS
  BUG=1 fuzz --time 5m --jobs 1 --minimize-time 0
  expect_json '.targets[0].findings[0] | .state == "saved" and .calls == 300'
}

# The runtime gets empty hooks for one byte, as AFL++ 4.09c and later have.
test_comparisons_of_one_byte_are_solved_with_each_linker() {
  local hook=__sanitizer_cov_trace linker
  mkdir afl
  ok objcopy -W ${hook}_cmp1 -W ${hook}_const_cmp1 /usr/lib/afl/afl-compiler-rt.o weak.o
  put deaf.c "void ${hook}_cmp1(void) {}\nvoid ${hook}_const_cmp1(void) {}\n"
  ok gcc -r -nostdlib weak.o deaf.c -o afl/afl-compiler-rt.o
  project <<<'add_fuzz_target(t SOURCES t.c)'
  harness t.c 'const volatile uint8_t *at = data;
    if (size > 5 && at[0] == 199 && at[1] == 141 && at[2] == 163 && at[3] == 211 && at[4] == 187) abort();'
  for linker in bfd gold lld; do
    rm -rf corpus "$BUILD/_fuzzkeep/cache"
    put corpus/t/seed abcdefgh
    configure -DFUZZKEEP_ENGINE=aflplusplus "-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=$linker"
    AFL_PATH=$PWD/afl fuzz --time 20000x --seed 1 --jobs 1 --minimize-time 0
    expect_verdict FAIL
  done
}
