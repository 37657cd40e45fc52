#include "run/file_watch.h"
#include "support/read.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* A message of one byte that carries a descriptor. */
typedef struct parcel {
  char byte;
  struct iovec part;
  struct msghdr message;
  _Alignas(struct cmsghdr) char room[CMSG_SPACE(sizeof(int))];
} parcel;

static struct msghdr *wrap_parcel(parcel *self) {
  *self = (parcel){.part = {&self->byte, 1}};
  self->message = (struct msghdr){.msg_iov = &self->part,
                                  .msg_iovlen = 1,
                                  .msg_control = self->room,
                                  .msg_controllen = sizeof self->room};
  return &self->message;
}

#if defined(__linux__)
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>

/* The kernel's interface is spelt out here, because musl has no <linux/seccomp.h>. */

typedef struct instruction {
  uint16_t code;
  uint8_t if_true;
  uint8_t if_false;
  uint32_t operand;
} instruction;

typedef struct notification {
  uint64_t id;
  uint32_t process;
  uint32_t flags;
  int32_t number;
  uint32_t architecture;
  uint64_t place;
  uint64_t arguments[6];
} notification;

typedef struct response {
  uint64_t id;
  int64_t value;
  int32_t error;
  uint32_t flags;
} response;

enum {
  BPF_LOAD = 0x20,
  BPF_IF_EQUAL = 0x15,
  BPF_IF_ANY_BIT = 0x45,
  BPF_RETURN = 0x06,
  OFFSET_OF_ARCHITECTURE = 4,
  OFFSET_OF_ARGUMENTS = 16 + 4 * (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__), /* their low halves */
  RETURN_ALLOW = 0x7fff0000,
  RETURN_NOTIFY = 0x7fc00000,
  SET_FILTER = 1,
  /* SPEC_ALLOW, NEW_LISTENER and TSYNC_ESRCH. A kernel that cannot continue a call refuses the
   * last. */
  FILTER_FLAGS = 4 | 8 | 16,
  CONTINUE_CALL = 1,
  ARCHITECTURE_I386 = 0x40000003,
  WRITING_FLAGS = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC
};

typedef enum call_kind {
  CALL_OPENS, /* its flags follow the name */
  CALL_CHANGES,
  CALL_LOOKS_UP
} call_kind;

/* One name that a system call takes. */
typedef struct named_file {
  int numbers[2]; /* on this machine, and for a 32-bit harness on x86-64 */
  call_kind kind;
  int name;       /* which argument it is */
  bool in_folder; /* the argument before it is a folder's descriptor */
} named_file;

static const named_file named_files[] = {
#if defined(SYS_open)
    {{SYS_open, 5}, CALL_OPENS, 0, false},           {{SYS_creat, 8}, CALL_CHANGES, 0, false},
    {{SYS_link, 9}, CALL_CHANGES, 1, false},         {{SYS_unlink, 10}, CALL_CHANGES, 0, false},
    {{SYS_rename, 38}, CALL_CHANGES, 0, false},      {{SYS_rename, 38}, CALL_CHANGES, 1, false},
    {{SYS_mkdir, 39}, CALL_CHANGES, 0, false},       {{SYS_rmdir, 40}, CALL_CHANGES, 0, false},
    {{SYS_symlink, 83}, CALL_CHANGES, 1, false},     {{SYS_access, 33}, CALL_LOOKS_UP, 0, false},
    {{SYS_stat, 195}, CALL_LOOKS_UP, 0, false},      {{SYS_lstat, 196}, CALL_LOOKS_UP, 0, false},
#endif
#if defined(SYS_renameat)
    {{SYS_renameat, 302}, CALL_CHANGES, 1, true},    {{SYS_renameat, 302}, CALL_CHANGES, 3, true},
#endif
#if defined(SYS_newfstatat)
    {{SYS_newfstatat, 300}, CALL_LOOKS_UP, 1, true},
#endif
    {{SYS_openat, 295}, CALL_OPENS, 1, true},        {{SYS_truncate, 92}, CALL_CHANGES, 0, false},
    {{SYS_mkdirat, 296}, CALL_CHANGES, 1, true},     {{SYS_mknodat, 297}, CALL_CHANGES, 1, true},
    {{SYS_unlinkat, 301}, CALL_CHANGES, 1, true},    {{SYS_linkat, 303}, CALL_CHANGES, 3, true},
    {{SYS_symlinkat, 304}, CALL_CHANGES, 2, true},   {{SYS_renameat2, 353}, CALL_CHANGES, 1, true},
    {{SYS_renameat2, 353}, CALL_CHANGES, 3, true},   {{SYS_faccessat, 307}, CALL_LOOKS_UP, 1, true},
    {{SYS_statx, 383}, CALL_LOOKS_UP, 1, true}};

#if defined(__x86_64__)
#define OTHER_ARCHITECTURE ARCHITECTURE_I386
#else
#define OTHER_ARCHITECTURE 0
#endif

/* Writes the part of the filter for one column of `numbers`, and returns its end. */
static instruction *add_calls(instruction *at, size_t column, bool lookups) {
  *at++ = (instruction){BPF_LOAD, 0, 0, 0};
  for (const named_file *file = named_files; file < named_files + FK_COUNT(named_files); file++) {
    uint32_t number = (uint32_t)file->numbers[column];
    if (lookups || file->kind == CALL_CHANGES) {
      *at++ = (instruction){BPF_IF_EQUAL, 0, 1, number};
      *at++ = (instruction){BPF_RETURN, 0, 0, RETURN_NOTIFY};
    } else if (file->kind == CALL_OPENS) {
      *at++ = (instruction){BPF_IF_EQUAL, 0, 4, number};
      *at++ = (instruction){BPF_LOAD, 0, 0, (uint32_t)(OFFSET_OF_ARGUMENTS + 8 * (file->name + 1))};
      *at++ = (instruction){BPF_IF_ANY_BIT, 0, 1, WRITING_FLAGS};
      *at++ = (instruction){BPF_RETURN, 0, 0, RETURN_NOTIFY};
      *at++ = (instruction){BPF_RETURN, 0, 0, RETURN_ALLOW};
    }
  }
  *at++ = (instruction){BPF_RETURN, 0, 0, RETURN_ALLOW};
  return at;
}

static int install_filter(bool lookups) {
  instruction filter[8 * FK_COUNT(named_files)] = {{BPF_LOAD, 0, 0, OFFSET_OF_ARCHITECTURE}};
  instruction *other = add_calls(filter + 2, 0, lookups);
  filter[1] = (instruction){BPF_IF_EQUAL, (uint8_t)(other - filter - 2), 0, OTHER_ARCHITECTURE};
  struct {
    unsigned short count;
    instruction *items;
  } program = {(unsigned short)(add_calls(other, 1, lookups) - filter), filter};
  prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
  return (int)syscall(SYS_seccomp, SET_FILTER, FILTER_FLAGS, &program);
}

bool fk_watch_may_disturb(const fk_file_call *call) {
  static const int unbidden[] = {SIGALRM, SIGCHLD, SIGIO, SIGPROF, SIGVTALRM};
  FK_AUTO char *path = fk_format("/proc/%u/status", call->process);
  FK_BYTES(status);
  fk_error error;
  fk_read_file(path, FK_LONGEST_PATH * 4, &status, &error);
  const char *line = strstr(fk_bytes_text(&status), "\nSigCgt:");
  unsigned long long handled = line != NULL ? strtoull(strchr(line, ':') + 1, NULL, 16) : 0;
  bool any = false;
  for (size_t i = 0; i < FK_COUNT(unbidden); i++) {
    any = any || (handled >> (unbidden[i] - 1) & 1) != 0;
  }
  return any;
}

/* Sets `path` to the absolute path of the name, or to "" if it is empty. All names that cannot be
 * read count as one. */
static void read_path(const notification *held, const named_file *file, char *path) {
  char name[FK_LONGEST_PATH] = "";
  char entry[64];
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in the other process
  struct iovec theirs = {(void *)(uintptr_t)held->arguments[file->name], sizeof name - 1};
  struct iovec ours = {name, sizeof name - 1};
  bool got = process_vm_readv((pid_t)held->process, &ours, 1, &theirs, 1, 0) > 0;
  int folder = file->in_folder ? (int)held->arguments[file->name - 1] : AT_FDCWD;
  snprintf(entry, sizeof entry, folder == AT_FDCWD ? "/proc/%u/cwd" : "/proc/%u/fd/%d",
           held->process, folder);
  snprintf(path, FK_LONGEST_PATH, "%s", got ? "" : "a file");
  if (name[0] != '\0') {
    ssize_t size = name[0] == '/' ? 0 : readlink(entry, path, FK_LONGEST_PATH / 2);
    snprintf(path + FK_MAX(size, 0), FK_LONGEST_PATH / 2, "%s%.2000s", name[0] == '/' ? "" : "/",
             name + 2 * fk_starts_with(name, "./"));
  }
}

static bool can_collide(const char *path) {
  static const char *const merged[] = {".gcda", ".profraw"}; /* by their runtime, under a lock */
  bool is_device = (fk_starts_with(path, "/dev/") && !fk_starts_with(path, "/dev/shm/")) ||
                   fk_starts_with(path, "/proc/");
  return path[0] != '\0' && !is_device && !FK_ANY(fk_ends_with, path, merged);
}

static fk_file_use use_of(const notification *held, const named_file *file) {
  if (file->kind != CALL_OPENS) {
    return file->kind == CALL_CHANGES ? FK_FILE_CHANGED : FK_FILE_LOOKED_UP;
  }
  int flags = (int)held->arguments[file->name + 1];
  if ((flags & WRITING_FLAGS) == 0 || (flags & (O_APPEND | O_TRUNC | O_RDWR)) == O_APPEND ||
      (flags & O_TMPFILE) == O_TMPFILE) {
    return FK_FILE_LOOKED_UP;
  }
  return (flags & (O_ACCMODE | O_CREAT | O_EXCL)) == (O_RDWR | O_CREAT | O_EXCL) &&
                 (uint32_t)held->arguments[file->name + 2] == 0600
             ? FK_FILE_TEMPORARY
             : FK_FILE_CHANGED;
}

bool fk_watch_read(int watch, fk_file_call *call) {
  notification held = {0};
  if (syscall(SYS_ioctl, watch, _IOWR('!', 0, notification), &held) != 0) {
    return false;
  }
  call->id = held.id;
  call->process = held.process;
  call->use = FK_FILE_LOOKED_UP;
  call->count = 0;
  for (const named_file *file = named_files; file < named_files + FK_COUNT(named_files); file++) {
    if (file->numbers[held.architecture == OTHER_ARCHITECTURE] == held.number) {
      call->use = use_of(&held, file);
      read_path(&held, file, call->paths[call->count]);
      call->count += can_collide(call->paths[call->count]);
    }
  }
  return true;
}

void fk_watch_allow(int watch, const fk_file_call *call) {
  response answer = {.id = call->id, .flags = CONTINUE_CALL};
  syscall(SYS_ioctl, watch, _IOWR('!', 1, response), &answer);
}
#else
static int install_filter(bool lookups) {
  return -1;
}

bool fk_watch_read(int watch, fk_file_call *call) {
  return false;
}

void fk_watch_allow(int watch, const fk_file_call *call) {}

bool fk_watch_may_disturb(const fk_file_call *call) {
  return false;
}
#endif

bool fk_watch_me(int socket, bool lookups) {
  parcel sent;
  struct msghdr *message = wrap_parcel(&sent);
  struct cmsghdr *header = CMSG_FIRSTHDR(message);
  int watch = install_filter(lookups);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(sizeof watch);
  memcpy(CMSG_DATA(header), &watch, sizeof watch);
  message->msg_controllen = watch >= 0 ? message->msg_controllen : 0;
  sendmsg(socket, message, 0);
  close(watch);
  return watch >= 0;
}

int fk_watch_receive(int socket) {
  parcel received;
  struct msghdr *message = wrap_parcel(&received);
  int watch = -1;
  if (recvmsg(socket, message, 0) > 0 && CMSG_FIRSTHDR(message) != NULL) {
    memcpy(&watch, CMSG_DATA(CMSG_FIRSTHDR(message)), sizeof watch);
    fcntl(watch, F_SETFD, FD_CLOEXEC);
  }
  return watch;
}
