#include "harness/features.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static fk_feature_log *shared;

bool fk_features_attach(void) {
  const char *path = getenv(FK_FEATURE_FILE);
  if (shared == NULL && path != NULL) {
    int file = open(path, O_RDWR | O_CLOEXEC);
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (shared == MAP_FAILED) {
      perror("fuzzkeep: cannot share memory with the program");
      _exit(EXIT_FAILURE);
    }
    close(file);
  }
  return shared != NULL;
}

void fk_log_feature(uint64_t feature) {
  if (shared != NULL) {
    shared->items[shared->count++ % FK_MOST_LOGGED_FEATURES] = feature;
  }
}
