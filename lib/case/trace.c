#include "case/trace.h"

#if defined(__linux__)
#include <fcntl.h>
#include <limits.h>
#include <signal.h>

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  GET_SYSCALL_INFO = 0x420e, /* which older C libraries do not name */
  AT_ENTRY = 1,
  IN_SYSCALL = SIGTRAP | 0x80
};

typedef struct syscall_info {
  uint8_t stage;
  uint8_t unused[23];
  uint64_t number;
  uint64_t arguments[6];
} syscall_info;

static long trace_request(long request, pid_t process, long address, long data) {
  return syscall(SYS_ptrace, request, (long)process, address, data);
}

static bool creates_file(uint64_t flags) {
  return (flags & (O_CREAT | O_TRUNC)) != 0 && (flags & O_APPEND) == 0;
}

/* The address of the name that the call creates or removes, or 0. A socket is known by the latter.
 */
static uint64_t created_by(const syscall_info *call) {
  const uint64_t *arguments = call->arguments;
  switch (call->number) {
#if defined(SYS_open)
  case SYS_open:
    return creates_file(arguments[1]) ? arguments[0] : 0;
  case SYS_creat:
  case SYS_mkdir:
  case SYS_unlink:
    return arguments[0];
  case SYS_rename:
  case SYS_link:
  case SYS_symlink:
    return arguments[1];
#endif
  case SYS_openat:
    return creates_file(arguments[2]) ? arguments[1] : 0;
  case SYS_mkdirat:
  case SYS_mknodat:
  case SYS_unlinkat:
    return arguments[1];
  case SYS_symlinkat:
    return arguments[2];
  case SYS_linkat:
    return arguments[3];
  default:
    return 0;
  }
}

static void note_creation(pid_t process, fk_strings *names) {
  syscall_info call = {0};
  trace_request(GET_SYSCALL_INFO, process, sizeof call, (long)&call);
  uint64_t address = call.stage == AT_ENTRY ? created_by(&call) : 0;
  if (address != 0) {
    char name[PATH_MAX] = "";
    FK_AUTO char *path = fk_format("/proc/%d/mem", (int)process);
    int memory = open(path, O_RDONLY);
    if (pread(memory, name, sizeof name - 1, (off_t)address) > 0) {
      fk_strings_add(names, name);
    }
    close(memory);
  }
}

void fk_trace_creations(void (*work)(void *context), void *context, fk_strings *names) {
  const long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                       PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
  pid_t child = fork();
  if (child == 0) {
    if (trace_request(PTRACE_TRACEME, 0, 0, 0) == 0 && raise(SIGSTOP) == 0) {
      work(context);
    }
    _exit(0);
  }
  int status = 0;
  for (pid_t process = 0; child > 0 && (process = waitpid(-1, &status, __WALL)) > 0;) {
    int number = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
    if (number == IN_SYSCALL) {
      note_creation(process, names);
    } else if (number == SIGSTOP) {
      trace_request(PTRACE_SETOPTIONS, process, 0, options);
    } else if (number == 0 && process == child) {
      return;
    }
    bool is_ours = number == IN_SYSCALL || number == SIGSTOP || status >> 16 != 0;
    trace_request(PTRACE_SYSCALL, process, 0, is_ours ? 0 : number);
  }
}
#else
void fk_trace_creations(void (*work)(void *context), void *context, fk_strings *names) {}
#endif
