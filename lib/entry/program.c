/* The harness of a target with PROGRAM. It is linked with the program's objects and --wrap=main.
 *
 * Each input runs main() in a fork. If that ends by a signal or a sanitizer's report, this process
 * ends in the same way. So to all other code, a program is a harness that keeps no state. */
#include "entry/program.h"
#include "entry/scratch.h"
#include "harness/harness.h"
#include "harness/sanitizer.h"
#include "run/report.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define INPUT_MARK "@@"

int __real_main(int argc, char **argv, char **environment);
FK_SANITIZER(void, __sanitizer_set_death_callback, (void (*callback)(void)));
FK_SANITIZER(void, __lsan_disable, (void));
__attribute__((weak)) void fk_modules_collect(void);
__attribute__((weak)) void fk_worker_delegate(pid_t process);

const bool fk_runs_a_program = true;

static struct {
  char *scratch; /* holds the next two */
  char *work;
  char *input;
  int file;    /* of the input */
  int nothing; /* /dev/null */
  fk_strings arguments;
  bool named;            /* the arguments have the input's path */
  volatile int *stopped; /* by a sanitizer, or before main() with that errno; shared */
} program;

enum {
  BY_A_SANITIZER = -1
};

/* What a program never frees is no leak, and that starts with its constructors. */
__attribute__((constructor(101))) static void ignore_leaks(void) {
  if (__lsan_disable != NULL) {
    __lsan_disable();
  }
}

/* Nothing is wrong with the program then. */
static void refuse(const char *why) {
  fk_host_print(fk_format("\n" FK_MARK_ERROR FK_KIND_SETUP ": %s\n", why));
  _exit(EXIT_FAILURE);
}

static void give_up(const char *what) {
  refuse(fk_format("cannot %s in %s: %s", what, fk_program_words[0], strerror(errno)));
}

static void prepare(void) {
  program.stopped = mmap(NULL, sizeof *program.stopped, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  program.scratch = fk_claim_scratch(fk_program_words[0]);
  if (program.stopped == MAP_FAILED || program.scratch == NULL) {
    give_up("make a scratch folder");
  }
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  program.file = -1;
  program.nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
  program.work = fk_format("%s/work", program.scratch);
  program.input = fk_format("%s/input%s", program.scratch, fk_program_words[1]);
  fk_strings_add(&program.arguments, fk_program_words[2]);
  for (const char *const *word = fk_program_words + 3; *word != NULL; word++) {
    FK_BYTES(text);
    const char *rest = *word;
    for (const char *mark = NULL; (mark = strstr(rest, INPUT_MARK)) != NULL;
         rest = mark + strlen(INPUT_MARK)) {
      fk_bytes_printf(&text, "%.*s%s/input", (int)(mark - rest), rest, program.scratch);
      program.named = true;
    }
    fk_strings_printf(&program.arguments, "%s%s", fk_bytes_text(&text), rest);
  }
}

/* The input's file stays unless the program has replaced it, or changed more than its content. */
static void lay_out(const uint8_t *data, size_t size) {
  static struct stat made;
  struct stat now;
  bool stays = made.st_nlink == 1 && lstat(program.input, &now) == 0 && now.st_nlink == 1 &&
               now.st_ino == made.st_ino && now.st_mode == made.st_mode;
  char *kept[] = {"work", program.input + strlen(program.scratch) + 1};
  if (!fk_empty_scratch(program.scratch, &(fk_strings){kept, stays ? 2 : 1, 0}) ||
      !fk_empty_scratch(program.work, &(fk_strings){0})) {
    give_up("empty the scratch folder");
  }
  if (!stays) {
    close(program.file);
    program.file = open(program.input, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  }
  if (program.file < 0 || pwrite(program.file, data, size, 0) != (ssize_t)size ||
      ftruncate(program.file, (off_t)size) != 0 || fstat(program.file, &made) != 0 ||
      futimens(program.file, (struct timespec[]){{0, 0}, {0, UTIME_NOW}}) != 0) {
    give_up("write the input");
  }
}

static bool was_read(void) {
  struct stat status;
  return fstat(program.file, &status) != 0 || status.st_atime != 0;
}

static bool is_worker(void) {
  return fk_strings_has(fk_harness_flags(), FK_FLAG_FUZZ);
}

static void note_report(void) {
  *program.stopped = BY_A_SANITIZER;
}

static void hand_back_counters(void) {
  if (fk_modules_collect != NULL) {
    fk_modules_collect();
  }
}

/* A worker's failure runs again before it is shown, and a report gets past the redirection. */
static void run_main(int input) {
  if (chdir(program.work) != 0 || dup2(input, STDIN_FILENO) < 0 ||
      (is_worker() &&
       (dup2(program.nothing, STDOUT_FILENO) < 0 || dup2(program.nothing, STDERR_FILENO) < 0))) {
    *program.stopped = errno;
    _exit(EXIT_FAILURE);
  }
  if (__sanitizer_set_death_callback != NULL) {
    __sanitizer_set_death_callback(note_report);
  }
  atexit(hand_back_counters);
  errno = 0;
  exit(__real_main((int)program.arguments.count, program.arguments.items, environ));
}

static void delegate(pid_t process) {
  (is_worker() ? fk_worker_delegate : fk_host_delegate)(process);
}

static int run_in_fork(int input) {
  struct sigaction own; /* a constructor may have set one that reaps the fork */
  pid_t parent = getpid();
  int status = 0;
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &own);
  pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) {
      _exit(EXIT_FAILURE);
    }
    sigaction(SIGCHLD, &own, NULL);
    run_main(input);
  }
  if (child < 0) {
    give_up("start the program");
  }
  delegate(child);
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  delegate(parent);
  while (WIFEXITED(status) && *program.stopped == 0 && (wait(NULL) > 0 || errno == EINTR)) {
  } /* what it has left running belongs to this input too */
  sigaction(SIGCHLD, &own, NULL);
  return status;
}

/* Returns whether the program has read the input. */
static bool run(const uint8_t *data, size_t size) {
  lay_out(data, size);
  int input = open(program.named ? "/dev/null" : program.input, O_RDONLY | O_CLOEXEC);
  if (fk_strings_has(fk_harness_flags(), FK_FLAG_NO_FORK)) {
    fk_host_disown();
    run_main(input);
  }
  int status = run_in_fork(input);
  close(input);
  if (WIFSIGNALED(status)) {
    sigset_t none;
    sigemptyset(&none);
    sigaction(WTERMSIG(status), &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    raise(WTERMSIG(status));
  }
  if (*program.stopped > 0) {
    errno = *program.stopped;
    give_up("start the program");
  }
  if (WIFSIGNALED(status) || *program.stopped == BY_A_SANITIZER) {
    _exit(EXIT_FAILURE);
  }
  /* If our own read leaves no trace either, the file system keeps none. */
  return was_read() || pread(program.file, &(char){0}, 1, 0) != 1 || !was_read();
}

/* A program may refuse a file by its size alone. */
static bool reads_another_size(void) {
  static const uint8_t zeros[32768];
  bool reads = false;
  for (size_t size = 8; !reads && size <= sizeof zeros; size *= 8) {
    reads = run(zeros, size);
  }
  return reads;
}

/* With wrong ARGS a program exits at once, which must not count as a pass. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (fk_host_is_fork()) { /* the program meant one in its libraries */
    note_report();
    refuse("it calls LLVMFuzzerTestOneInput, so it is a harness; use SOURCES");
  }
  if (program.scratch == NULL) {
    prepare();
  }
  bool unread = !run(data, size);
  if (unread && is_worker()) {
    fk_harness_call_end = FK_CALL_SKIPPED;
  } else if (unread && fk_harness_input_path() != NULL && !reads_another_size()) {
    refuse("it does not read its input; check ARGS, where @@ is the input's path, or whether it "
           "refuses a file of this size");
  }
  return 0;
}

/* These skip the exit handlers that would save the program's coverage. */
#define WRAP(name)                                                                                 \
  void __real_##name(int status);                                                                  \
  __attribute__((weak)) void __wrap_##name(int status) {                                           \
    if (fk_host_is_fork()) {                                                                       \
      hand_back_counters();                                                                        \
    }                                                                                              \
    if (__llvm_profile_dump != NULL) {                                                             \
      __llvm_profile_dump();                                                                       \
    }                                                                                              \
    __real_##name(status);                                                                         \
  }

WRAP(_exit)
WRAP(_Exit)
WRAP(quick_exit)
