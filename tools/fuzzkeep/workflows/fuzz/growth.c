#include "workflows/fuzz/growth.h"
#include "output/console.h"
#include "store/growth.h"

enum {
  STUCK_MS = 120000
};

static void add_point(fk_search *search, uint64_t elapsed_ms) {
  search->growth = search->growth != NULL ? search->growth : json_array();
  json_array_append_new(search->growth, json_pack("[o, o]", fk_json_count(elapsed_ms),
                                                  fk_json_count(search->target->result->coverage)));
}

void fk_follow_growth(fk_search *search, uint64_t elapsed_ms) {
  fk_session_target *target = search->target;
  if (target != target->first) {
    return;
  }
  const json_t *last = json_array_get(search->growth, json_array_size(search->growth) - 1);
  if (target->result->coverage > (uint64_t)json_integer_value(json_array_get(last, 1))) {
    add_point(search, elapsed_ms);
    search->grew_at_ms = elapsed_ms;
  } else if (!search->closed && search->grew_at_ms < elapsed_ms / 2 &&
             elapsed_ms - search->grew_at_ms > STUCK_MS) {
    fk_say("%s: no new coverage for %s; to see what holds it back, run: fuzzkeep explain %s",
           target->name, fk_duration_label((elapsed_ms - search->grew_at_ms) / 1000 * 1000).text,
           target->name);
    search->grew_at_ms = UINT64_MAX; /* once is enough */
  }
}

void fk_save_growth(fk_search *search, uint64_t elapsed_ms) {
  if (search->growth != NULL) {
    add_point(search, elapsed_ms);
    fk_growth_save(&search->target->session->project, search->target->name, search->growth);
    json_decref(search->growth);
    search->growth = NULL;
  }
}
