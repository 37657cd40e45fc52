#include "workflows/fuzz/length.h"
#include "core/strategy.h"
#include "run/signals.h"

enum {
  GOOD_PART = 4,
  SLOWER_THAN_A_START_MS = 200,
  TRAILER = 256 /* bytes at the end, which a harness may look at first */
};

static void shorten(const fk_bytes *input, size_t size, fk_bytes *shorter) {
  fk_bytes_set(shorter, input->data, size - TRAILER);
  fk_bytes_add(shorter, input->data + input->size - TRAILER, TRAILER);
}

bool fk_is_only_long(fk_session_target *target, const fk_bytes *input, fk_need need) {
  const fk_target *normal = &target->normal;
  if (fk_target_max_len(normal) != 0) {
    return false;
  }
  size_t usual = FK_MAX(target->longest_seed, (size_t)FK_USUAL_LENGTH);
  uint64_t long_ms = FK_MAX(normal->timeout_ms / GOOD_PART, (uint64_t)SLOWER_THAN_A_START_MS);
  /* Memory that is allocated and not touched shows only against a limit. */
  fk_target tight = target->instrumented;
  tight.rss_limit_mb /= GOOD_PART;
  FK_RUNNER(strict);
  fk_runner_init_like(&strict, &tight, &target->runner);
  strict.samples = 0;

  FK_BYTES(shorter);
  bool strained = false;
  for (size_t size = usual; size < input->size; size += size / 4) {
    shorten(input, size, &shorter);
    uint64_t began_ms = fk_now_ms();
    if (fk_run_input(&target->runner, &shorter, FK_FORKED) != FK_INPUT_PASSED) {
      break;
    }
    strained = need == FK_NEED_TIME ? fk_now_ms() - began_ms > long_ms
                                    : fk_run_input(&strict, &shorter, FK_FORKED) == FK_INPUT_FAILED;
    if (strained) {
      break;
    }
  }
  /* A harness that is that large with no input at all shows nothing about length. */
  shorter.size = 0;
  return strained &&
         (need == FK_NEED_TIME || fk_run_input(&strict, &shorter, FK_FORKED) == FK_INPUT_PASSED);
}
