/* What the program asks of a harness that is a typed property. Values are `name = value` lines, as
 * lib/draws/values.h describes them. Every function needs a target that is ready. */
#ifndef FUZZKEEP_WORKFLOWS_SESSION_PROPERTY_H
#define FUZZKEEP_WORKFLOWS_SESSION_PROPERTY_H

#include "draws/draw.h"
#include "run/memory_file.h"
#include "store/json.h"
#include "workflows/session/session.h"

#define FK_KIND_MISUSE "misuse"
#define FK_KIND_STALE "stale"
#define FK_KEY_VALUES_CUT "values_cut"

/* The draws of the last input that a runner ran, even if it crashed. All zero is closed. */
typedef struct fk_draw_log {
  fk_memory_file file;
  fk_trace draws;
} fk_draw_log;

/* Call before the runner's first input. */
void fk_draw_log_open(fk_draw_log *log, fk_runner *runner);
/* Valid until the next call. */
const fk_trace *fk_draw_log_read(fk_draw_log *log);
void fk_draw_log_close(fk_draw_log *log);

/* Starts the target's fork server if it has not yet said what it is. */
bool fk_is_property(fk_session_target *target);

/* Appends the values that `input` gives, each cut at `limit` characters; for a plain harness, none.
 * `failure` is how the input is known to fail, or NULL. */
void fk_input_values(fk_session_target *target, const fk_bytes *input, const fk_failure *failure,
                     size_t limit, fk_strings *lines);
/* Fails, naming a value, if the normal and the instrumented build draw different ones. */
bool fk_builds_draw_alike(fk_session_target *target, const fk_bytes *input,
                          const fk_failure *failure, fk_error *error);
/* Puts values and results in a regression's record, with FK_KEY_VALUES_CUT if some are left out.
 * Warns of that, and of builds that do not draw alike. */
void fk_record_values(fk_session_target *target, const fk_bytes *input, const fk_failure *failure,
                      json_t *record);

/* Sets `input` to the bytes that give the property these values, by running it on them. A line
 * without a name goes to the next draw, so typed values by position are lines such as
 *     -7      1.5      true      "text\x00" (from fk_text_literal)
 * Fails, naming the draw, if one does not fit or is left over, or FK_ASSUME rejects them. A draw
 * without a value is an error too, unless `fill` gives it its simplest. */
bool fk_encode_values(fk_session_target *target, const fk_strings *lines, bool fill,
                      fk_bytes *input, fk_error *error);
/* The same with `fill`, and it appends the results of the C++ draws. */
bool fk_encode_recorded(fk_session_target *target, const fk_strings *lines, fk_bytes *input,
                        fk_strings *results, fk_error *error);

/* Appends the label of each FK_SEED. */
void fk_code_seeds(fk_session_target *target, fk_strings *labels);
/* Runs one in the normal build, with `runner`, which this initializes and the caller frees. Sets
 * `input` to the bytes of what it drew. */
fk_input_status fk_run_code_seed(fk_session_target *target, const char *label, fk_runner *runner,
                                 fk_bytes *input);

#endif
