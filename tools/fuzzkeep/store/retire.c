#include "store/retire.h"
#include "store/corpus.h"
#include "target/inputs.h"

/* The retired record is the source once an earlier run has removed the live one. */
static json_t *known_facts(const char *live, const char *retired, bool sensitive) {
  fk_error unreadable; /* a damaged record must not keep a regression from being retired */
  json_auto_t *old = fk_json_load(fk_exists(live) ? live : retired, &unreadable);
  const char *kind = fk_json_get_text(old, "kind");
  if (old != NULL && !sensitive) {
    return json_incref(old);
  }
  /* Signatures, frames and values may all quote the input. */
  return json_pack("{s:i, s:s}", "format", 1, "kind", kind[0] != '\0' ? kind : "unknown");
}

bool fk_retire(const char *corpus, const char *input, const fk_retirement *retirement,
               fk_error *error) {
  FK_AUTO char *live = fk_record_path_in(corpus, input);
  FK_AUTO char *retired = fk_retired_path(corpus, input);
  FK_BYTES(content);
  bool sensitive = fk_equal(retirement->reason, FK_REASON_SENSITIVE);
  bool keep = retirement->keep_input && !sensitive;
  json_auto_t *record = known_facts(live, retired, sensitive);
  json_auto_t *why = json_pack("{s:o, s:o, s:o}", "reason", fk_json_text(retirement->reason),
                               "note", fk_json_text(retirement->note), "replacement",
                               fk_json_text(retirement->replacement));
  if (keep && fk_exists(input)) {
    if (!fk_input_read(input, &content, error)) {
      return false;
    }
    json_object_set_new(why, "input_hex", fk_json_hex(&content));
  } else if (keep) {
    json_object_set(why, "input_hex",
                    json_object_get(json_object_get(record, "retired"), "input_hex"));
  }
  json_object_set(record, "retired", why);
  return fk_record_save(retired, record, error) && fk_remove_file(live, error) &&
         fk_remove_file(input, error);
}
