#include "workflows/fuzz/sample.h"
#include "target/inputs.h"
#include "target/sequence.h"

enum {
  LEAST_SAMPLE = 3,
  EXECUTIONS_A_SAMPLE = 16
};

void fk_sample_known_inputs(const fk_session_target *target, uint64_t executions, uint64_t seed,
                            fk_strings *paths) {
  const char *const folders[] = {target->staged, target->cache};
  for (size_t i = 0; i < FK_COUNT(folders); i++) {
    FK_STRINGS(all);
    fk_glob_folder(folders[i], "*", &all);
    size_t wanted = LEAST_SAMPLE + executions / EXECUTIONS_A_SAMPLE;
    for (size_t at = 0; at < all.count; at++) {
      if (fk_random(&seed) % (all.count - at) < wanted) {
        fk_strings_add(paths, all.items[at]);
        wanted--;
      }
    }
  }
}

bool fk_plan_from(fk_plan *plan, const fk_strings *paths, fk_error *error) {
  FK_BYTES(input);
  bool ok = fk_make_folder(plan->cache, error);
  for (size_t i = 0; ok && i < paths->count; i++) {
    FK_AUTO char *copy = fk_format("%s/%zu", plan->scratch, i);
    ok = !fk_input_read(paths->items[i], &input, FK_IGNORED) || fk_is_sequence(&input) ||
         fk_write_file(copy, &input, FK_SCRATCH, error);
  }
  plan->staged = plan->scratch;
  return ok;
}
