# shellcheck shell=bash
# Small harnesses that do what real code does. `run`, `ctest` and `gate` must all give the right answer.

# shellcheck source=tests/e2e/guard.sh
source "$FK_ROOT/tests/e2e/guard.sh"

# table <keywords> <<rows: a C++ target for each row "<name> @ <body> @ <code before it>".
# An input that starts with '!' is a HIT.
table() {
  local name body before
  names=()
  project CXX </dev/null
  while IFS=@ read -r name body before; do
    name=${name// /}
    names+=("$name")
    harness "$name.cpp" "sink = size > 3; $body" "$(printf '#include <%s>\n' alloca.h errno.h fcntl.h fenv.h locale.h \
      pthread.h setjmp.h sys/mman.h sys/resource.h sys/stat.h sys/time.h sys/wait.h ucontext.h)
      #define HIT STARTS(\"!\")
      #define INIT extern \"C\" int LLVMFuzzerInitialize(int *, char ***)
      $before"
    echo "add_fuzz_target($name SOURCES $name.cpp LIBRARIES pthread $1)" >>CMakeLists.txt
  done
}

test_correct_harnesses_pass_everywhere() {
  table 'TIMEOUT 5s' <<'EOF'
joins_a_thread      @ pthread_t t; if (HIT) { pthread_create(&t, 0, work, 0); pthread_join(t, 0); } @ static void *work(void *) { free(kept = malloc(9)); return 0; }
starts_a_pool_late  @ static pthread_t t; if (HIT && !t) pthread_create(&t, 0, idle, 0); @ static void *idle(void *) { void *volatile own = malloc(9); for (;;) pause(); return own; }
starts_a_pool_early @ @ static void *idle(void *) { for (;;) pause(); } INIT { pthread_t t; return pthread_create(&t, 0, idle, 0); }
has_a_timer         @ if (HIT) usleep(2000); @ INIT { struct sigaction tick = {}; tick.sa_handler = [](int) {}; sigaction(SIGALRM, &tick, 0); itimerval often = {{0, 1000}, {0, 1000}};  return setitimer(ITIMER_REAL, &often, 0); }
catches_its_segv    @ if (HIT) { auto old = signal(SIGSEGV, [](int) { siglongjmp(back, 1); }); if (!sigsetjmp(back, 1)) sink = *guard; signal(SIGSEGV, old); } @ static sigjmp_buf back; static volatile char *guard = (char *)mmap(0, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
ignores_children    @ @ INIT { signal(SIGCHLD, SIG_IGN); return 0; }
reaps_children      @ @ INIT { signal(SIGCHLD, [](int) { while (waitpid(-1, 0, WNOHANG) > 0) {} }); return 0; }
blocks_signals      @ sigset_t all; sigfillset(&all); sigprocmask(SIG_BLOCK, &all, 0); @
frees_at_exit       @ if (HIT && !table) { table = malloc(99); atexit([] { free(table); table = 0; }); } @ static void *table;
changes_folder      @ assert(chdir(HIT ? "/" : "/dev") == 0); @
has_an_arena        @ char *block = arena + used % 4096; used += 16; memcpy(block, data, size < 16 ? size : 16); @ static size_t used; static char *arena = (char *)malloc(8192);
reserves_space      @ if (HIT) munmap(mmap(0, 64UL << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0), 64UL << 30); @
uses_alloca         @ char *copy = (char *)alloca(size + 1); memcpy(copy, data, size); copy[size] = 0; sink = strlen(copy); @
has_a_destructor    @ static cache one; if (HIT) one.text = (char *)realloc(one.text, size); @ struct cache { char *text; ~cache() { free(text); } };
sets_the_locale     @ setlocale(LC_ALL, HIT ? "C.UTF-8" : "POSIX"); @
prints_a_lot        @ static char noise[1 << 18]; if (HIT) fwrite(noise, 1, sizeof noise, stderr); @
prints_errors       @ if (HIT) fputs("t.c:1:2: runtime error: bad input\nERROR: out of memory\nAssertion failed: x (y)\n", stderr); @
echoes_its_input    @ fwrite(data, 1, size, stderr); fputc(0, stderr); @
reads_stdin         @ assert(getchar() == EOF); @
runs_a_shell        @ static int done; if (HIT && !done++) assert(WEXITSTATUS(system("exit 3")) == 3); @
leads_a_session     @ if (HIT) setsid(); @
clears_variables    @ if (HIT) clearenv(); @
has_few_descriptors @ rlimit few = {16, 16}; if (HIT) setrlimit(RLIMIT_NOFILE, &few); @
closes_descriptors  @ if (HIT) closefrom(3); @
closes_stdout       @ static int done; if (HIT && !done++) fclose(stdout); @
traps_on_floats     @ feenableexcept(FE_DIVBYZERO | FE_INVALID); @
has_a_coroutine     @ static char stack[1 << 17]; if (HIT && !inner.uc_stack.ss_sp) { getcontext(&inner); inner.uc_stack = {stack, 0, sizeof stack}; makecontext(&inner, loop, 0); } if (HIT) swapcontext(&outer, &inner); @ static ucontext_t inner, outer; static void loop() { for (;;) swapcontext(&inner, &outer); }
throws_and_frees    @ try { holder h; if (HIT) throw 1; } catch (int) {} @ struct holder { void *volatile p = malloc(3); ~holder() { free(p); } };
uses_a_temp_file    @ char name[] = "inputXXXXXX"; if (HIT) { int fd = mkstemp(name); sink = write(fd, data, size); close(fd); unlink(name); } @
knows_its_process   @ assert(!HIT || getpid() == started); @ static pid_t started = getpid();
returns_one         @ if (HIT) return 1; @
EOF
  local name
  for name in "${names[@]}"; do put "corpus/$name/1" '!' && put "corpus/$name/2" '!more'; done
  configure -DFUZZKEEP_SANITIZED_REPLAY=ON
  fuzz --time $((${#names[@]} * 4000))x
  expect_json "[.targets[] | select(.verdict == \"PASS\")] | length == ${#names[@]}"
  mkdir build/_fuzzkeep/fast # then a short time is enough for havoc in both builds
  fuzz --time $((${#names[@]} * 3500))ms --jobs 1
  expect_verdict PASS
  expect_json '[.targets[] | select(.limits | any(test("no sanitizers")))] | length > 15'
  expect_json '[.targets[] | .limits[], .warnings[] | select(test("fast build"))] == []'
  cases -j 3
  expect_status 0
  commit
  gate --time $((${#names[@]} * 2000))x
  expect_verdict PASS
}

test_buggy_harnesses_fail_everywhere() {
  table 'TIMEOUT 500ms RSS_LIMIT_MB 300' <<'EOF'
crashes_in_a_thread  @ pthread_t t; if (HIT) { pthread_create(&t, 0, work, (void *)(data + size)); pthread_join(t, 0); } @ static void *work(void *end) { sink = *(char *)end; return 0; }
leaks_in_a_thread    @ pthread_t t; if (HIT) { pthread_create(&t, 0, work, 0); pthread_join(t, 0); } @ static void *work(void *) { kept = malloc(9); return kept = 0; }
exits_in_a_thread    @ pthread_t t; if (HIT) { pthread_create(&t, 0, work, 0); pthread_join(t, 0); } @ static void *work(void *) { exit(0); }
ends_its_thread      @ if (HIT) pthread_exit(0); @
deadlocks            @ static pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER; if (HIT) { pthread_mutex_lock(&m); pthread_mutex_lock(&m); } @
hangs_without_signals @ sigset_t all; sigfillset(&all); sigprocmask(SIG_BLOCK, &all, 0); while (HIT) sink = 0; @
stops_itself         @ if (HIT) raise(SIGSTOP); @
hides_its_segv       @ if (HIT) { signal(SIGSEGV, [](int) { _exit(0); }); sink = *(int *)((char *)kept + 64); } @
hides_its_abort      @ if (HIT) { signal(SIGABRT, [](int) { exit(0); }); abort(); } @
breaks_a_pipe        @ int ends[2]; if (HIT && pipe(ends) == 0) { close(ends[0]); sink = write(ends[1], "", 1); } @
sets_an_alarm        @ if (HIT) { ualarm(1000, 0); pause(); } @
exits_quickly        @ if (HIT) quick_exit(0); @
becomes_another      @ if (HIT) execl("/bin/true", "true", (char *)0); @
fails_in_a_child     @ if (HIT) { if (fork() == 0) _exit(data[size]); wait(0); } @
fails_elsewhere      @ assert(chdir("/") == 0); if (HIT) sink = data[size]; @
overflows_its_arena  @ static char *arena = (char *)malloc(64); if (HIT) arena[64 + size] = 1; @
overflows_alloca     @ volatile char *copy = (char *)alloca(size + 1); if (HIT) copy[size + 1] = 0; @
exhausts_the_stack   @ if (HIT) memset(kept = alloca(size << 26), 0, 1); @
returns_a_local      @ if (HIT) sink = *local(); @ __attribute__((noinline)) static int *local() { int n = 1; return (int *)(kept = &n); }
mixes_allocators     @ if (HIT) free(kept = new int); @
throws_it_out        @ if (HIT) throw 1; @
fails_in_a_locale    @ setlocale(LC_ALL, "C.UTF-8"); assert(!HIT || MB_CUR_MAX == 1); @
fails_after_a_flood  @ static char noise[1 << 22]; if (HIT) { fwrite(noise, 1, sizeof noise, stderr); sink = data[size]; } @
fails_in_silence     @ if (HIT) { close(1); close(2); closefrom(3); sink = INT_MAX - 9 + *data; } @
frees_twice_in_turn  @ static void *block = malloc(1); if (HIT) free(block); @
leaks_descriptors    @ if (HIT) assert(open("/dev/null", O_RDONLY) < 150); @
EOF
  local count=${#names[@]} name
  export FUZZ_MINIMIZE_TIME=20x
  configure
  commit
  gate --time 10m --jobs 2
  expect_json "[.targets[] | select(.verdict == \"FAIL\" and .findings[0].state == \"saved\")] | length == $count"
  fuzz
  expect_json "[.targets[] | select(.verdict == \"FAIL\" and .findings[0].state == \"known\")] | length == $count"
  cases -j 3 -L fuzz-regression
  expect_output " $count tests failed"
}
