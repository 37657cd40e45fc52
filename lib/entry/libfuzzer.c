/* Runs libFuzzer as a worker, through its flags and its documented entry points only. It is linked
 * with --wrap=LLVMFuzzerInitialize. */
#include "harness/modules.h"
#include "harness/worker.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*callback)(const uint8_t *, size_t));
void __sanitizer_set_report_fd(void *fd);
__attribute__((weak)) int __real_LLVMFuzzerInitialize(int *argc, char ***argv);
int __wrap_LLVMFuzzerInitialize(int *argc, char ***argv);
int fk_run_libfuzzer(int argc, char **argv);

static fk_worker_page *page;

/* libFuzzer gives up if no input has had a feature, as when it is stopped before the first. */
__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t idle[64];

/* Next, -close_fd_mask=2 gives libFuzzer its own copy of stderr, which is the harness's to close.
 */
int __wrap_LLVMFuzzerInitialize(int *argc, char ***argv) {
  if (__real_LLVMFuzzerInitialize != NULL) {
    __real_LLVMFuzzerInitialize(argc, argv);
  }
  fk_host_guard();
  return 0;
}

/* This runs before libFuzzer's handler, which takes an exit in an input for a failure. */
static void before_exit(int status, void *unused) {
  (void)unused;
  if (fk_host_is_fork()) {
    fflush(NULL);
    _exit(status);
  }
  fk_host_forget_frames(page->stopped != 0);
}

/* libFuzzer exits between two inputs, once its -stop_file has some content. */
static void stop(void) {
  if (symlink("/proc/self/exe", fk_strings_value(fk_harness_flags(), FK_FLAG_STOP)) != 0) {
    perror("fuzzkeep: cannot stop libFuzzer");
    _exit(EXIT_FAILURE);
  }
  page->stopped = 1;
}

static int execute(const uint8_t *data, size_t size) {
  static bool begun;
  if (!begun) {
    begun = true;
    on_exit(before_exit, NULL);
    __sanitizer_set_report_fd((void *)STDERR_FILENO);
  }
  if (page->stopped == 0 && fk_worker_is_at_limit()) {
    stop();
  }
  if (page->stopped != 0) {
    idle[0] = page->executions <= 1;
    return 0;
  }
  int result = fk_worker_execute(data, size);
  fk_modules_collect();
  return result;
}

int fk_run_libfuzzer(int argc, char **argv) {
  page = fk_worker_attach();
  return page != NULL ? LLVMFuzzerRunDriver(&argc, &argv, execute) : EXIT_FAILURE;
}
