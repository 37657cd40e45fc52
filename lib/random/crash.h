/* Says where a property crashed, in a build that has no sanitizer and no symbolizer. Without ELF it
 * says nothing, and crashes are told apart by their signal alone. */
#ifndef FUZZKEEP_RANDOM_CRASH_H
#define FUZZKEEP_RANDOM_CRASH_H

#include "run/outcome.h"
#include "run/protocol.h"

/* From now on a fatal signal that nothing else handles, and exit() during an input, print a report
 * with a raw stack. */
void fk_report_crashes(const fk_worker_page *page);
/* Cuts that report, which is not for people, off the output. Returns whether there was one. */
bool fk_remove_crash_report(fk_bytes *output);

/* An fk_frame_namer for the stacks of a fork of this process. One function may hold several bugs,
 * inlined ones too, so its frames are named by the exact place of the innermost. */
void fk_name_own_frames(void *context, const fk_strings *raw, fk_stack_end end, fk_stack *stack);

#endif
