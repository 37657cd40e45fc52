/* Bytes that child processes can open by `path`, even when the disk is full. Linux only. */
#ifndef FUZZKEEP_RUN_MEMORY_FILE_H
#define FUZZKEEP_RUN_MEMORY_FILE_H

#include "support/bytes.h"

typedef struct fk_memory_file {
  int fd;
  char path[48];
} fk_memory_file;

/* On an error, opening `path` fails. Release it with close(file.fd). */
fk_memory_file fk_memory_file_open(const fk_bytes *content);

#endif
