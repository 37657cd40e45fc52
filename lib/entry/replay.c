/* The entry point of a harness executable that has no engine. */
#include "harness/harness.h"

int main(int argc, char **argv) {
  return fk_harness_main(argc, argv, NULL);
}
