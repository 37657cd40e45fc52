/* As replay.c, for an executable that has a program's main() and is linked with --wrap=main. */
#include "harness/harness.h"

int __wrap_main(int argc, char **argv);

int __wrap_main(int argc, char **argv) {
  return fk_harness_main(argc, argv, NULL);
}
