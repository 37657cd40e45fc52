/* The descriptors by which a harness is heard, whatever the code under test closes or replaces.
 * These functions may be called in a signal handler. */
#ifndef FUZZKEEP_HARNESS_DESCRIPTORS_H
#define FUZZKEEP_HARNESS_DESCRIPTORS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum fk_descriptor {
  FK_OUTPUT, /* standard error, as it was at the start */
  FK_EVENTS,
  FK_REQUESTS,
  FK_DESCRIPTORS
} fk_descriptor;

/* Remembers which file `fd` is. The parent of this process must have that file open too. */
void fk_descriptor_hold(fk_descriptor which, int fd);
/* Returns a descriptor for that file, which is opened again if need be; or -1. */
int fk_descriptor_get(fk_descriptor which);
/* Whether `fd` is that file, or none was held. */
bool fk_descriptor_is(fk_descriptor which, int fd);
/* Writes all of `data` to it, as far as that can be done. */
void fk_descriptor_write(fk_descriptor which, const void *data, size_t size);

#endif
