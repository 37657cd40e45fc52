/* The hooks of the coverage build, which log each edge when a process first takes it. */
#include "harness/features.h"

#include <dlfcn.h>
#include <link.h>

#define HOOK __attribute__((visibility("default"))) void

HOOK __sanitizer_cov_trace_pc_guard_init(const uint32_t *start, const uint32_t *end);
HOOK __sanitizer_cov_trace_pc_guard(uint32_t *guard);

typedef struct module {
  const uint32_t *guards[2]; /* where they start and end */
  uint64_t origin;           /* the edge at address 0 */
  struct module *next;
} module;

module *fk_hooked_modules; /* the link names this, since the runtime has the hooks too */

void __sanitizer_cov_trace_pc_guard_init(const uint32_t *start, const uint32_t *end) {
  Dl_info symbol;
  struct link_map *file = NULL;
  bool known = fk_hooked_modules != NULL && fk_hooked_modules->guards[0] == start;
  if (!known && fk_features_attach() &&
      dladdr1(start, &symbol, (void **)&file, RTLD_DL_LINKMAP) != 0) {
    module *added = fk_alloc(sizeof *added);
    *added =
        (module){{start, end}, fk_edge_at(symbol.dli_fname, 0) - file->l_addr, fk_hooked_modules};
    fk_hooked_modules = added;
  }
}

void __sanitizer_cov_trace_pc_guard(uint32_t *guard) {
  if (*guard != 0) {
    return;
  }
  *guard = 1;
  for (const module *each = fk_hooked_modules; each != NULL; each = each->next) {
    if (guard >= each->guards[0] && guard < each->guards[1]) {
      fk_log_feature(each->origin + (uintptr_t)__builtin_return_address(0));
    }
  }
}
