#include "run/process.h"
#include "run/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#if defined(__linux__)
#include <sys/personality.h>
#include <sys/prctl.h>
#endif

static int announce_fd = -1;

void fk_process_announce_to(int fd) {
  announce_fd = fd;
}

static void announce(pid_t id) {
  while (announce_fd >= 0 && write(announce_fd, &id, sizeof id) < 0 && errno == EINTR) {
  }
}

bool fk_open_pipe(int ends[2]) {
  return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
         fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

static void isolate(void) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ};
  struct rlimit no_core = {0, 0};
  sigset_t none;
  if (announce_fd >= 0) {
    setsid();
    announce(getpid());
  } else {
    setpgid(0, 0);
  }
  for (size_t i = 0; i < FK_COUNT(numbers); i++) {
    signal(numbers[i], SIG_DFL);
  }
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  setrlimit(RLIMIT_CORE, &no_core);
#if defined(__linux__)
  personality((unsigned)personality(0xffffffff) | ADDR_NO_RANDOMIZE);
#endif
}

/* Runs in the child, and returns only on an error. */
static void become(const fk_launch *launch, int output, int failure, fk_error *error) {
#if defined(__linux__)
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
  if (launch->call == NULL) {
    isolate();
  }
  int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  dup2(launch->input != 0 ? launch->input : nothing, STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(launch->drop_errors ? nothing : output, STDERR_FILENO);
  int requests =
      launch->requests != 0 ? fcntl(launch->requests, F_DUPFD_CLOEXEC, FK_REQUESTS_FD + 1) : -1;
  if (launch->channel != 0) {
    dup2(launch->channel, FK_CHANNEL_FD);
    fcntl(FK_CHANNEL_FD, F_SETFD, 0);
    dup2(requests, FK_REQUESTS_FD);
  }
  for (size_t i = 0; launch->environment != NULL && i < launch->environment->count; i++) {
    char *entry = launch->environment->items[i];
    (void)(strchr(entry, '=') != NULL ? putenv(entry) : unsetenv(entry));
  }
  if (launch->directory != NULL && chdir(launch->directory) != 0) {
    fk_fail(error, "cannot enter the working directory %s: %s", launch->directory, strerror(errno));
    return;
  }
  struct rlimit stack;
  if (launch->stack_kb != 0 && getrlimit(RLIMIT_STACK, &stack) == 0) {
    stack.rlim_cur = FK_MIN((rlim_t)(launch->stack_kb * 1024), stack.rlim_max);
    setrlimit(RLIMIT_STACK, &stack);
  }
  if (launch->prepare != NULL) {
    launch->prepare(launch->context);
  }
  bool named = launch->image != NULL && launch->image[0] != '\0';
  if (launch->arguments->count > 0 && named) {
    execv(launch->image, launch->arguments->items); /* execvp() would try it as a shell script */
  } else if (launch->arguments->count > 0) {
    execvp(launch->arguments->items[0], launch->arguments->items);
  }
  if (launch->call != NULL) {
    close(failure);
    launch->call(launch->context);
  }
  fk_fail(error, "cannot run %s: %s", launch->arguments->items[0], strerror(errno));
}

uint64_t fk_own_stack_kb(void) {
  struct rlimit stack;
  return getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur != RLIM_INFINITY
             ? stack.rlim_cur / 1024
             : 0;
}

bool fk_process_start(fk_process *process, const fk_launch *launch, fk_error *error) {
  int output[2] = {-1, -1};
  int failure[2] = {-1, -1};
  pid_t id = fk_open_pipe(output) && fk_open_pipe(failure) ? fork() : -1;
  if (id == 0) {
    close(output[0]);
    close(failure[0]);
    become(launch, output[1], failure[1], error);
    _exit(write(failure[1], error->text, strlen(error->text) + 1) < 0 ? 126 : 127);
  }
  bool ok = id > 0 || fk_fail(error, "cannot start a process: %s", strerror(errno));
  close(output[1]);
  close(failure[1]);
  ok = ok && read(failure[0], error->text, sizeof error->text) <= 0;
  close(failure[0]);
  fcntl(output[0], F_SETFL, O_NONBLOCK);
  *process = (fk_process){FK_MAX(id, 0), output[0], output[0], launch->on_output, launch->context};
  if (id < 0) {
    close(output[0]);
  } else if (!ok) {
    fk_process_finish(process, NULL);
  }
  return ok;
}

size_t fk_process_read(fk_process *process, char *data, size_t size) {
  ssize_t got = process->id != 0 ? read(process->pipe, data, size) : 0;
  process->output = got == 0 ? -1 : process->pipe;
  return got > 0 ? (size_t)got : 0;
}

void fk_process_drain(fk_process *process, fk_capture *capture) {
  char chunk[65536];
  for (int i = 0; i < 16; i++) {
    size_t size = fk_process_read(process, chunk, sizeof chunk);
    if (size == 0) {
      return;
    }
    fk_capture_add(capture, chunk, size);
    if (process->on_output != NULL) {
      process->on_output(process->context, chunk, size);
    }
  }
}

bool fk_process_ended(const fk_process *process) {
  siginfo_t info;
  memset(&info, 0, sizeof info);
  return waitid(P_PID, (id_t)process->id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

int fk_process_finish(fk_process *process, fk_capture *capture) {
  int status = SIGKILL; /* so that a status which cannot be read is never a success */
  if (process->id == 0) {
    return status;
  }
  kill(-process->id, SIGKILL);
  kill(process->id, SIGKILL); /* which may lead no group */
  announce(-process->id);
  while (waitpid(process->id, &status, 0) < 0 && errno == EINTR) {
  }
  if (capture != NULL) {
    fk_process_drain(process, capture);
  }
  close(process->pipe);
  process->id = 0;
  process->output = -1;
  return status;
}

char *fk_describe_status(int status) {
  if (WIFSIGNALED(status)) {
    return fk_format("signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
  }
  return fk_format("exit code %d", WEXITSTATUS(status));
}
