/* For the harness of a target with INJECT; see docs/inject.md. In any other build no call is made
 * to fail, and these functions do no harm. */
#ifndef FUZZKEEP_INJECT_H
#define FUZZKEEP_INJECT_H

#ifdef __cplusplus
extern "C" {
#endif

/* No call is made to fail between these two. They nest, and a pause ends with its input. */
void fk_inject_pause(void);
void fk_inject_resume(void);

/* How many calls have been made to fail during this input. One that was only short or interrupted
 * does not count, because the code under test should try again. */
unsigned fk_inject_failures(void);

#ifdef __cplusplus
}
#endif

#endif
