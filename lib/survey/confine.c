#include "survey/confine.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define REFUSE BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP)
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define REFUSE_CALL(name) BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##name, 0, 1), REFUSE
#define LOW_HALF (4 * (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))
/* A file without a name, as from tmpfile(), may be written. */
#define REFUSE_WRITING(name, flags)                                                                \
  BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##name, 0, 5),                                                   \
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[flags]) + LOW_HALF),   \
      BPF_JUMP(BPF_JMP | BPF_JSET, O_TMPFILE & ~O_DIRECTORY, 2, 0),                                \
      BPF_JUMP(BPF_JMP | BPF_JSET, O_WRONLY | O_RDWR | O_CREAT | O_TRUNC, 0, 1), REFUSE, ALLOW

bool fk_confine(void) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
#ifdef SYS_open
      REFUSE_WRITING(open, 1),
      REFUSE_CALL(creat),
      REFUSE_CALL(unlink),
      REFUSE_CALL(rename),
      REFUSE_CALL(rmdir),
      REFUSE_CALL(mkdir),
      REFUSE_CALL(link),
      REFUSE_CALL(symlink),
      REFUSE_CALL(chmod),
      REFUSE_CALL(chown),
      REFUSE_CALL(lchown),
      REFUSE_CALL(utime),
      REFUSE_CALL(utimes),
#endif
#ifdef SYS_renameat
      REFUSE_CALL(renameat),
#endif
      REFUSE_WRITING(openat, 2),
      REFUSE_CALL(unlinkat),
      REFUSE_CALL(renameat2),
      REFUSE_CALL(mkdirat),
      REFUSE_CALL(mknodat),
      REFUSE_CALL(linkat),
      REFUSE_CALL(symlinkat),
      REFUSE_CALL(fchmodat),
      REFUSE_CALL(fchownat),
      REFUSE_CALL(fchmod),
      REFUSE_CALL(fchown),
      REFUSE_CALL(utimensat),
      REFUSE_CALL(setxattr),
      REFUSE_CALL(lsetxattr),
      REFUSE_CALL(fsetxattr),
      REFUSE_CALL(truncate),
      REFUSE_CALL(execve),
      REFUSE_CALL(execveat),
      REFUSE_CALL(socket),
      REFUSE_CALL(kill),
      ALLOW};
  struct sock_fprog program = {sizeof steps / sizeof *steps, steps};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}
