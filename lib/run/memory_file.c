#include "run/memory_file.h"

#include <stdio.h>
#include <unistd.h>
#if defined(__linux__)
#include <sys/syscall.h>
#endif

fk_memory_file fk_memory_file_open(const fk_bytes *content) {
  fk_memory_file file = {-1, ""};
#if defined(SYS_memfd_create)
  file.fd = (int)syscall(SYS_memfd_create, "fuzzkeep", 1 /* MFD_CLOEXEC */);
#endif
  bool written = write(file.fd, fk_bytes_text(content), content->size) == (ssize_t)content->size;
  snprintf(file.path, sizeof file.path, "/proc/%d/fd/%d", (int)getpid(), written ? file.fd : -1);
  return file;
}
