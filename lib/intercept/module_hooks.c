/* Takes the calls by which a module announces its coverage counters, by --wrap. In another program
 * than a harness they go on to the sanitizer runtime. */
#include "harness/modules.h"

#pragma weak fk_module_loaded
#pragma weak fk_module_unloaded
#if defined(FK_IN_EXECUTABLE) /* where GNU ld takes libraries to refer to these                    \
                               */
#define OWN
#else
#define OWN __attribute__((visibility("hidden")))
#endif

OWN void __wrap___sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end);
OWN void __wrap___sanitizer_cov_pcs_init(const uintptr_t *start, const uintptr_t *end);
void __real___sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end);
void __real___sanitizer_cov_pcs_init(const uintptr_t *start, const uintptr_t *end);

static uint8_t *counters;

void __wrap___sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end) {
  counters = start;
  if (fk_module_loaded == NULL) {
    __real___sanitizer_cov_8bit_counters_init(start, end);
  }
}

void __wrap___sanitizer_cov_pcs_init(const uintptr_t *start, const uintptr_t *end) {
  if (fk_module_loaded == NULL) {
    __real___sanitizer_cov_pcs_init(start, end);
  } else {
    fk_module_loaded(counters, (size_t)(end - start) / 2, start);
  }
}

__attribute__((destructor)) static void unload(void) {
  if (counters != NULL && fk_module_unloaded != NULL) {
    fk_module_unloaded(counters);
  }
}
