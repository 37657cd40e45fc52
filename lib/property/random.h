/* The case <name>/@random: tries generated inputs, and shrinks and reports the first that fails. */
#ifndef FUZZKEEP_PROPERTY_RANDOM_H
#define FUZZKEEP_PROPERTY_RANDOM_H

/* All of main() under FK_FLAG_RANDOM, with the other flags that run/protocol.h lists. Returns the
 * exit code. */
int fk_random_main(int argc, char **argv);

#endif
