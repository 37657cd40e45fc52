# shellcheck shell=bash
# The sanitizers `memory` and `thread`, from a gcc build.

UNINITIALIZED='static int peek(int *block) { if (block[1] > 5) return sink = 1; return 0; }
static void uninitialized(int fixed) { int *block = (int *)malloc(8); block[0] = 1; if (fixed) block[1] = 1; peek(block); free(block); }'
RACE='#include <pthread.h>
static int shared;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *other(void *locks) { if (locks) pthread_mutex_lock(&lock); shared++; if (locks) pthread_mutex_unlock(&lock); return NULL; }
static void race(int locks) {
  pthread_t thread;
  pthread_create(&thread, NULL, other, locks ? &lock : NULL);
  if (locks) pthread_mutex_lock(&lock);
  shared--;
  if (locks) pthread_mutex_unlock(&lock);
  pthread_join(thread, NULL);
}'

record() {
  echo "corpus/t/.fuzzkeep/$(basename "$(regressions)").json"
}

trees() {
  find "$BUILD/_fuzzkeep" -maxdepth 2 -name configured.txt -printf '%h\n' | xargs -rn1 basename | sort | xargs
}

test_an_uninitialized_read_is_red_until_it_is_fixed_whatever_the_target_lists() {
  single 'if (STARTS("UNIN")) uninitialized(FIXED);' 'SANITIZERS memory address DEFINITIONS FIXED=0' "$UNINITIALIZED"
  put corpus/t/seed fine
  fuzz --seed 1 --time 1m
  expect_verdict FAIL
  expect_output 'FAIL t: use-of-uninitialized-value in peek .* the value was created by a heap allocation in uninitialized t.c:[0-9]+ .* input: "UNIN"'
  expect_json '.sanitizer == "memory" and .kind == "use-of-uninitialized-value"' "$(record)"
  expect_json '.targets[0] | .sanitizers == ["address", "memory"] and .findings[0].sanitizer == "memory"'
  expect_equal "$(trees)" 'libfuzzer memory'

  project <<<'add_fuzz_target(t SOURCES t.c DEFINITIONS FIXED=0)'
  build
  cases
  expect_output '1 tests failed.* t/crash-'
  expect_output 'under the sanitizer memory'
  fuzz --time 100x
  expect_json '.targets[0].findings | map([.state, .sanitizer]) == [["known", "memory"]]'
  fuzzkeep retire "t/$(basename "$(regressions)")" --reason wrong-assertion --note no
  expect_output 'still fails: use-of-uninitialized-value'
  configure -DFUZZKEEP_CLANG=/nonexistent
  cases -R crash-
  expect_case "t/$(basename "$(regressions)")" Skipped
  CI=1 cases -R crash-
  expect_failure
  configure -DFUZZKEEP_SANITIZED_REPLAY=OFF
  build
  cases -R crash-
  expect_case "t/$(basename "$(regressions)")" Skipped

  project <<<'add_fuzz_target(t SOURCES t.c DEFINITIONS FIXED=1)'
  configure -DFUZZKEEP_SANITIZED_REPLAY=AUTO
  build
  cases
  expect_case "t/$(basename "$(regressions)")" Passed
  fuzz --time 20000x --sanitizers Memory,thread
  expect_verdict PASS
  expect_json '.targets[0].executions == 20000'
}

test_a_property_runs_under_each_sanitizer() {
  project <<<'add_fuzz_target(t SOURCES t.c ALL_PROPERTIES)'
  cat >t.c <<END
#include <fuzzkeep/fuzzkeep.h>
#include <stdlib.h>
#include <string.h>
static volatile int sink;
$UNINITIALIZED
static void item(fk_test *t, void *to, void *unused) { *(double *)to = fk_any_double(t, "x"); }
FK_PROPERTY(clean, t) {
  size_t count, size;
  double *items = fk_list(t, "items", 1, 9, &count, sizeof(double), item, NULL);
  const uint8_t *data = fk_data(t, "data", 1, 9, &size);
  if (items[count - 1] > data[size - 1] || strlen(fk_regex(t, "text", "a+b", 9)) > fk_choice(t, "c", "a|b")) sink = 1;
}
FK_PROPERTY(reads, t) { uninitialized(fk_int(t, "x", 0, 1000) < 700); }
END
  configure -DFUZZKEEP_SANITIZERS='memory;thread'
  fuzz t.clean --time 40000x
  expect_verdict PASS
  expect_equal "$(trees)" 'memory thread'
  fuzz t.reads --seed 1 --time 1m
  expect_json '.targets[0].findings[0] | .values == ["x = 700"] and .sanitizer == "memory"'
}

test_code_that_msan_cannot_see_is_checked_by_valgrind() {
  local headers=$'#include <map>\n#include <sstream>\n#include <string>\n#include <zlib.h>\n'
  local body='std::map<std::string, int> counts; std::istringstream in(std::string(data, data + size)); std::ostringstream out;
    for (std::string word; in >> word;) out << ++counts[word] << word;
    unsigned char packed[9000]; uLongf length = sizeof packed;
    if (compress(packed, &length, data, size) == Z_OK && packed[length - 1] > 7 && out.str() > "2") sink = 1;
    if (STARTS("UNIN")) uninitialized(FIXED);'
  harness t.cpp "$body" "$headers$UNINITIALIZED"
  project CXX <<<'add_fuzz_target(t SOURCES t.cpp LIBRARIES z SANITIZERS memory MAX_LEN 200 DEFINITIONS FIXED=1)'
  put corpus/t/seed 'a b a'
  configure
  fuzz --time 20000x
  expect_verdict PASS
  expect_output 'limit: Valgrind checked .* libstdc\+\+'
  refute_output 'were not tried'
  expect_equal "$(trees)" 'libfuzzer valgrind'
  sed -i s/FIXED=1/FIXED=0/ CMakeLists.txt
  put corpus/t/seed 'UNIx'
  fuzz --seed 1 --time 300000x
  expect_verdict FAIL
  expect_output 'FAIL t: use-of-uninitialized-value: conditional jump .* in peek.* the value was created by a heap allocation in uninitialized.* input: "UNIN"'
  expect_json '.sanitizer == "memory"' "$(record)"
  cases
  expect_output '1 tests failed.* t/crash-'

  mkdir bin
  find /usr/bin -mindepth 1 ! -name 'valgrind*' -exec ln -s -t bin {} +
  PATH=$PWD/bin fuzz --time 100x
  expect_verdict BLOCKED
  expect_output 'MSan would report falsely on what .*libz.* writes, and Valgrind was not found; install'
  PATH=$PWD/bin cases -R crash-
  expect_case "t/$(basename "$(regressions)")" Skipped
}

test_prebuilt_code_and_unknown_calls_rule_msan_out() {
  echo 'void fill(int *to) { *to = 7; }' >fill.c
  gcc -c fill.c && ar rcs libfill.a fill.o
  single 'int *x = malloc(4); fill(x); if (*x == 7) sink = 1; free(x);' "LIBRARIES $PWD/libfill.a SANITIZERS memory" 'void fill(int *);'
  put input x
  fuzzkeep import t input
  expect_verdict PASS
  expect_output 'Valgrind checked .*libfill.a'
  harness call.c 'char *x = malloc(4); explicit_bzero(x, 4); if (x[1]) sink = 1; free(x);'
  harness token.c 'char text[] = "a b", **rest = malloc(8); strtok_r(text, " ", rest); if (**rest) sink = 1; free(rest);'
  harness raw.c 'char *x = malloc(4); if (syscall(SYS_getrandom, x, 4, 0) == 4 && x[1]) sink = 1; free(x);' '#include <sys/syscall.h>'
  harness stream.c 'char text[9]; FILE *file = fmemopen(text, 9, "w"); fputc(7, file); fclose(file); if (text[0] == 7) sink = 1;'
  gcc -shared -fPIC fill.c -o fill.so
  harness opened.c "int *x = malloc(4); ((void (*)(int *))dlsym(dlopen(\"$PWD/fill.so\", RTLD_NOW), \"fill\"))(x); if (*x == 7) sink = 1; free(x);" '#include <dlfcn.h>'
  # shellcheck disable=SC2016 # assembly
  put store.h '#ifdef __x86_64__\n#define STORE "movl $7, (%0)"\n#else\n#define STORE "str wzr, [%0]"\n#endif
static void store(int *to) { __asm__ volatile(STORE\n : : "r"(to)\n : "cc", "memory"); }\n'
  harness assembly.c 'int *x = malloc(4); store(x); if (*x == 7) sink = 1; free(x);' '#include "store.h"'
  harness plain.c '__asm__ volatile("" ::: "memory"); sink = toupper(size > 0 ? data[0] : 0) + atoi("1") + (int)pow(size, 0.3); fputc(sink, stderr); free(own());' $'#include <ctype.h>\n#include <math.h>\nchar *own(void);'
  put own.c '#include <string.h>\nchar *own(void) { return strdup(strlen("a") ? "known" : "memory"); }\n'
  project <<END
foreach(name stream token raw opened assembly)
  add_fuzz_target(\${name} SOURCES \${name}.c SANITIZERS memory)
endforeach()
add_library(own SHARED own.c)
add_fuzz_target(plain SOURCES plain.c SANITIZERS memory LIBRARIES m own)
add_library(objects OBJECT IMPORTED)
set_target_properties(objects PROPERTIES IMPORTED_OBJECTS $PWD/fill.o)
add_fuzz_target(object SOURCES t.c LIBRARIES objects SANITIZERS memory)
add_fuzz_target(option SOURCES t.c SANITIZERS memory LINK_OPTIONS -Wl,--whole-archive $PWD/libfill.a -Wl,--no-whole-archive)
add_fuzz_target(call SOURCES call.c SANITIZERS memory)
END
  configure
  local name
  for name in object option call stream token raw opened assembly; do
    fuzzkeep import "$name" input
    expect_verdict PASS
    expect_output 'Valgrind checked'
    refute_output 'searched too'
  done
  fuzzkeep import plain input
  expect_verdict PASS
  refute_output Valgrind
}

test_valgrind_searches_although_it_could_not_load_the_cache() {
  single 'explicit_bzero(&size, 0); if (STARTS("cached")) sink = 1;' 'SANITIZERS address memory'
  local i
  for i in {1..200}; do put "$BUILD/_fuzzkeep/cache/t/$i" "cached $i"; done
  fuzz --time 5000x --jobs 1 # of which it has about 100
  expect_verdict PASS
  expect_output 'Valgrind checked'
  refute_output 'no time to search'
}

test_promote_adds_nothing_that_fails_under_a_listed_sanitizer() {
  single 'if (STARTS("UNIN")) uninitialized(0); if (STARTS("good")) sink = 2;' 'SANITIZERS address memory' "$UNINITIALIZED"
  put "$BUILD/_fuzzkeep/cache/t/bad" UNIN
  put "$BUILD/_fuzzkeep/cache/t/good" good
  fuzzkeep promote
  expect_status 0
  expect_output 'bad fails \(use-of-uninitialized-value\)'
  expect_equal "$(cat corpus/t/promoted-*)" good
}

test_an_input_is_a_regression_under_each_sanitizer_that_it_fails() {
  single 'if (STARTS("B")) { int *volatile block = calloc(1, 4); if (!FIXED) block = realloc(block, 99); use(block[FIXED ? 0 : 9]); free(block); race(0); }' \
    'DEFINITIONS FIXED=0' "$RACE
__attribute__((noinline)) static void use(int value) { sink = value; }"
  put crash-reported B
  fuzzkeep import t crash-reported
  expect_verdict PASS
  fuzzkeep import t crash-reported --sanitizers memory
  fuzzkeep import t crash-reported --sanitizers thread
  expect_regressions 3
  build
  cases
  expect_output '2 tests failed.* t/crash-[0-9a-f]+-memory .* t/crash-[0-9a-f]+-thread '
  fuzzkeep check
  expect_verdict PASS

  # Valgrind does not report an uninitialized argument.
  project <<<'add_fuzz_target(t SOURCES t.c DEFINITIONS FIXED=0 LINK_OPTIONS -Wl,--no-as-needed LIBRARIES z)'
  build
  cases -R 'crash-.*-memory'
  expect_case "t/$(basename corpus/t/crash-*-memory)" Skipped
}

test_the_cxx_library_has_no_races() {
  harness t.cpp 'std::timed_mutex timed; std::shared_timed_mutex shared; int first = 0, second = 0;
    auto work = [&] {
      std::ostringstream() << 1.5;
      std::regex pattern("a+");
      if (timed.try_lock_for(9s)) { first++; timed.unlock(); }
      if (shared.try_lock_for(9s)) { second++; shared.unlock(); }
    };
    std::thread worker(work); work(); worker.join();
    std::promise<int> promise; auto future = promise.get_future();
    std::thread thrower([own = std::move(promise)]() mutable {
      try { throw std::runtime_error("a message that is on the heap"); } catch (...) { own.set_exception(std::current_exception()); }
      std::this_thread::sleep_for(2ms);
    });
    try { future.get(); } catch (const std::exception &error) { sink = error.what()[0]; }
    thrower.join();' "$(printf '#include <%s>\n' future regex shared_mutex sstream thread)
using namespace std::chrono_literals;"
  project CXX <<<'add_fuzz_target(t SOURCES t.cpp SANITIZERS thread)'
  configure
  put input x
  fuzzkeep import t input
  expect_verdict PASS
}

# It races in one process of ten.
test_a_rare_race_is_repeated_as_often_as_it_needs() {
  single 'if (STARTS("RACE")) race(FIXED || (unsigned)getpid() * 2654435761U % 1000 >= 100);' \
    'SANITIZERS address thread DEFINITIONS FIXED=0' "$RACE"
  put found 'RACE and more'
  FUZZ_SANITIZERS=address fuzzkeep import t found --dry-run
  expect_output 'limit: the sanitizers memory and thread were not tried'
  expect_equal "$(trees)" libfuzzer
  fuzzkeep import t found
  expect_verdict FAIL
  expect_output 'FAIL t: data-race: (read|write) of size 4 by (main thread|thread T[0-9]+) in (race|other) .* previous (read|write) of size 4 by .* in (race|other) .* thread T[0-9]+ was created by main thread in race '
  expect_json '.sanitizer == "thread" and .repeats >= 44 and .signature == "data-race between other and race"' "$(record)"
  expect test "$(wc -c <"$(regressions)")" -le 5
  cases -R crash- --repeat until-pass:20
  expect_failure
  fuzzkeep import t found
  expect_regressions 1
  sed -i s/FIXED=0/FIXED=1/ CMakeLists.txt
  build
  cases
  expect_status 0
  expect_case t/@build-thread Passed
}

test_fuzzing_tells_races_apart_and_passes_correct_threads() {
  cat >t.cpp <<'END'
#include <atomic>
#include <cstring>
#include <future>
#include <mutex>
#include <string>
#include <thread>
#include <vector>
static int first, second;
static void bump_first() { first++; }
static void bump_second() { second++; }
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  const std::string text(data, size);
  std::mutex lock;
  std::atomic<int> count{0};
  std::vector<std::string> seen;
  auto work = [&] {
    count += strcmp(text.c_str(), "some word") == 0 || (size > 8 && memcmp(data, "another", 7) == 0);
    if (BUGGY && text[0] == 'a') bump_first();
    if (BUGGY && text[0] == 'b') bump_second();
    std::lock_guard<std::mutex> held(lock);
    seen.push_back(text);
  };
  std::thread thread(work);
  auto later = std::async(std::launch::async, work);
  thread.join();
  later.get();
  return 0;
}
END
  harness omp.c 'int sum = 0, cells[8];
    _Pragma("omp parallel for num_threads(2) reduction(+:sum)") for (int i = 0; i < 8; i++) sum += cells[i] = (int)size;
    _Pragma("omp parallel num_threads(2)") { _Pragma("omp critical") sum += cells[7]; if (STARTS("!")) sink++; }
    sink = sum;'
  project C CXX <<<'add_fuzz_target(good SOURCES t.cpp DEFINITIONS BUGGY=0)
add_fuzz_target(t SOURCES t.cpp DEFINITIONS BUGGY=1)'
  configure -DFUZZKEEP_SANITIZERS=thread
  fuzz good --time 4000x
  expect_verdict PASS
  put found/a a
  put found/b b
  fuzzkeep import t found --json report.json
  expect_json '[.targets[0].findings[].signature] == ["data-race in bump_first()", "data-race in bump_second()"]'
  rm -r corpus
  fuzz t --seed 1 --time 1m --jobs 1 # a second worker may find the other race meanwhile
  expect_verdict FAIL
  expect_regressions 1
  if [[ -z ${FK_CLANG:-} ]]; then # Debian has one clang's OpenMP at a time
    rm -r corpus
    project <<<'find_package(OpenMP REQUIRED)
add_fuzz_target(omp SOURCES omp.c LIBRARIES OpenMP::OpenMP_C MAX_LEN 8 ENVIRONMENT OMP_WAIT_POLICY=passive)'
    configure
    fuzzkeep import omp found
    expect_verdict PASS
    put racing '!'
    fuzzkeep import omp racing
    expect_output 'FAIL omp: data-race'
  fi
}

test_the_gate_checks_seeds_and_proves_a_fix_under_the_sanitizer() {
  single 'if (STARTS("UNIN")) uninitialized(FIXED);' 'SANITIZERS address memory DEFINITIONS FIXED=0' "$UNINITIALIZED"
  commit() {
    git add CMakeLists.txt t.c "$@" && git -c user.name=t -c user.email=t@example.invalid commit -qm change
  }
  git init -q .
  commit
  put corpus/t/seed UNINITIALIZED
  configure -DFUZZKEEP_SANITIZED_REPLAY=ON
  cases
  expect_case t/seed Passed
  expect_case t/@sanitized Failed
  fuzz --time 1000x
  expect_output 'the seed corpus/t/seed fails under sanitizers'
  refute_output Fuzzing
  sed -i s/FIXED=0/FIXED=1/ CMakeLists.txt
  commit corpus
  fuzzkeep gate --base HEAD~ --require-proof --time 2000x
  expect_verdict PASS
  expect_output 'proven: t/crash-.* it fails on the base \(use-of-uninitialized-value'
}

test_a_sanitizer_that_cannot_start_blocks_with_the_remedy() {
  local sanitizer
  # Both need terabytes of address space. The limit is set before the harness starts.
  printf '#include <sys/resource.h>\n#include <stdlib.h>\n#include <unistd.h>\n%s\n' \
    'static void limit(int n, char **v, char **e) { struct rlimit l; getrlimit(RLIMIT_AS, &l); if (l.rlim_max == RLIM_INFINITY) { l.rlim_cur = l.rlim_max = 1L << 32; setrlimit(RLIMIT_AS, &l); execve("/proc/self/exe", v, e); } }
    __attribute__((section(".preinit_array"), used)) static void (*first)(int, char **, char **) = limit;' >limit.c
  single 'sink = size > 3;' 'SOURCES limit.c'
  put corpus/t/seed x
  for sanitizer in memory thread; do
    fuzz --sanitizers "$sanitizer"
    expect_verdict BLOCKED
    expect_output "If the sanitizer .$sanitizer. cannot start here: lift any limit on address space"
    expect_json '.targets[0].findings == []'
  done
  fuzzkeep doctor --sanitizers memory
  expect_status 0
  expect_output 'ok +memory +a small fuzzer runs .* unused +thread .* ok +valgrind'
  fuzz --sanitizers leak
  expect_status 2
  project <<<'add_fuzz_target(t SOURCES t.c LABELS SANITIZERS)
add_fuzz_target(u SOURCES t.c SANITIZERS msan)'
  try_configure
  expect_output "add_fuzz_target\\(u\\): SANITIZERS is 'msan'; write one or more of"
}

test_fences_order_threads_in_a_harness_and_in_a_shared_library() {
  cat >hand.c <<'END'
#include <pthread.h>
#include <stdatomic.h>
static atomic_int flag, owners;
static int message, how;
static void drop(void) {
  if (atomic_fetch_sub_explicit(&owners, 1, memory_order_release) == 1) { atomic_thread_fence(memory_order_acquire); message = 0; }
}
static void *send(void *unused) {
  message = 1;
  if (how != 'r') atomic_thread_fence(memory_order_release);
  atomic_store_explicit(&flag, 1, memory_order_relaxed);
  if (how == 'c') drop();
  return unused;
}
void hand_over(int way) {
  pthread_t thread;
  how = way, flag = 0, owners = 2;
  pthread_create(&thread, NULL, send, NULL);
  while (!atomic_load_explicit(&flag, memory_order_relaxed)) continue;
  if (how == 'f' || how == 'r') atomic_thread_fence(memory_order_acquire);
  if (how == 'c') drop(); else message++;
  pthread_join(thread, NULL);
}
END
  harness t.c 'if (size > 0) hand_over(data[0]);' 'void hand_over(int);'
  project <<<'add_library(hand SHARED hand.c)
add_fuzz_target(t SOURCES t.c hand.c)
add_fuzz_target(shared SOURCES t.c LIBRARIES hand)'
  configure -DFUZZKEEP_SANITIZERS=thread
  put good/fences f && put good/counted c
  put bad/no_release r && put bad/no_acquire a
  local name input
  for name in t shared; do
    fuzzkeep import "$name" good
    expect_verdict PASS
    for input in bad/*; do
      fuzzkeep import "$name" "$input" --dry-run
      expect_output 'data-race'
    done
  done
}
