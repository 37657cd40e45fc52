/* How much this process may use of the machine. */
#ifndef FUZZKEEP_OS_MACHINE_H
#define FUZZKEEP_OS_MACHINE_H

#include <stddef.h>

/* One for each usable core, as far as there is 1 GiB of memory for each. The limits of a container
 * count. It is at least 1. */
size_t fk_affordable_workers(void);

#endif
