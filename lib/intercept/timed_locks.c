/* TSan does not see the locks that take a clock, which std::timed_mutex and its kin use. These
 * stand in for them, and call the ones that it sees. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <time.h>

enum {
  SECOND_NS = 1000000000
};

static struct timespec in_real_time(clockid_t clock, const struct timespec *deadline) {
  struct timespec now;
  struct timespec real;
  clock_gettime(clock, &now);
  clock_gettime(CLOCK_REALTIME, &real);
  long ns = real.tv_nsec + deadline->tv_nsec - now.tv_nsec + SECOND_NS;
  return (struct timespec){real.tv_sec + (deadline->tv_sec - now.tv_sec) - 1 + ns / SECOND_NS,
                           ns % SECOND_NS};
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
int pthread_mutex_clocklock(pthread_mutex_t *lock, clockid_t clock,
                            const struct timespec *deadline) {
  struct timespec real = in_real_time(clock, deadline);
  return pthread_mutex_timedlock(lock, &real);
}

int pthread_rwlock_clockrdlock(pthread_rwlock_t *lock, clockid_t clock,
                               const struct timespec *deadline) {
  struct timespec real = in_real_time(clock, deadline);
  return pthread_rwlock_timedrdlock(lock, &real);
}

int pthread_rwlock_clockwrlock(pthread_rwlock_t *lock, clockid_t clock,
                               const struct timespec *deadline) {
  struct timespec real = in_real_time(clock, deadline);
  return pthread_rwlock_timedwrlock(lock, &real);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
