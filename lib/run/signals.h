/* Waiting for descriptors, children and interrupts at once. */
#ifndef FUZZKEEP_RUN_SIGNALS_H
#define FUZZKEEP_RUN_SIGNALS_H

#include <poll.h>
#include <stddef.h>
#include <stdint.h>

/* Call once in a process. From then on SIGINT, SIGTERM, SIGHUP and SIGQUIT are counted instead of
 * fatal, and a closed pipe or an oversized file is a failed write. */
void fk_signals_install(void);

/* How many interrupts have come. Repeats within a quarter of a second count once, because a build
 * tool passes on the Ctrl-C that the terminal has already delivered. */
int fk_interrupts(void);
/* The number of the signal that came last, or 0. */
int fk_interrupt_signal(void);

/* Waits until one of `fds` is ready, a child ends, an interrupt comes or the time is up. Uses
 * fds[count] for itself. */
void fk_wait(struct pollfd *fds, size_t count, int timeout_ms);
/* Until this is called with NULL, each fk_wait() first calls `work`, and waits for at most 20 ms.
 */
void fk_while_waiting(void (*work)(void *context), void *context);

/* Milliseconds on a clock that never goes back. */
uint64_t fk_now_ms(void);

#endif
