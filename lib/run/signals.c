#include "run/signals.h"
#include "support/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
  OTHER_WORK_MS = 20
};

static void (*other_work)(void *context);
static void *other_context;
static int wake[2] = {-1, -1};
static volatile sig_atomic_t interrupts;
static volatile sig_atomic_t last_signal;

uint64_t fk_now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void on_signal(int number) {
  static uint64_t last_ms;
  int saved = errno;
  if (number != SIGCHLD && (interrupts == 0 || fk_now_ms() - last_ms > 250)) {
    last_ms = fk_now_ms();
    last_signal = number;
    interrupts = interrupts + 1;
  }
  ssize_t written = write(wake[1], "", 1); /* a full pipe wakes the reader just as well */
  (void)written;
  errno = saved;
}

void fk_signals_install(void) {
  static const int numbers[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
  struct sigaction action;
  struct sigaction inherited;
  if (wake[0] >= 0) { /* in a fork, which needs a pipe of its own */
    close(wake[0]);
    close(wake[1]);
  }
  if (pipe(wake) == 0) {
    for (size_t i = 0; i < FK_COUNT(wake); i++) {
      fcntl(wake[i], F_SETFD, FD_CLOEXEC);
      fcntl(wake[i], F_SETFL, O_NONBLOCK);
    }
  }
  memset(&action, 0, sizeof action);
  sigfillset(&action.sa_mask);
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART | SA_NOCLDSTOP;
  for (size_t i = 0; i < FK_COUNT(numbers); i++) {
    sigaction(numbers[i], NULL, &inherited);
    if (numbers[i] != SIGHUP || inherited.sa_handler != SIG_IGN) { /* respect nohup */
      sigaction(numbers[i], &action, NULL);
    }
  }
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

int fk_interrupts(void) {
  return interrupts;
}

int fk_interrupt_signal(void) {
  return last_signal;
}

void fk_while_waiting(void (*work)(void *context), void *context) {
  other_work = work;
  other_context = context;
}

void fk_wait(struct pollfd *fds, size_t count, int timeout_ms) {
  char drained[64];
  void (*work)(void *) = other_work;
  if (work != NULL) {
    other_work = NULL; /* it may wait too */
    work(other_context);
    other_work = work;
    timeout_ms = timeout_ms < 0 ? OTHER_WORK_MS : FK_MIN(timeout_ms, OTHER_WORK_MS);
  }
  fds[count].fd = wake[0];
  fds[count].events = POLLIN;
  fds[count].revents = 0;
  poll(fds, count + 1, timeout_ms);
  while (fds[count].revents != 0 && read(wake[0], drained, sizeof drained) > 0) {
  }
}
