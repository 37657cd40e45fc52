/* This file is compiled without unwind tables. */
#include "harness/framework.h"

#include <stdlib.h>

void fk_exit_behind_barrier(int (*run)(int argc, char **argv), int argc, char **argv) {
  exit(run(argc, argv));
}
