#include "store/growth.h"

void fk_growth_save(const fk_project *project, const char *target, json_t *points) {
  FK_AUTO char *path = fk_project_path(project, "growth/%s.json", target);
  json_auto_t *json = json_pack("{s:i, s:O}", "format", 1, "points", points);
  fk_json_save(path, json, FK_SCRATCH, FK_IGNORED);
}

json_t *fk_growth_load(const fk_project *project, const char *target) {
  FK_AUTO char *path = fk_project_path(project, "growth/%s.json", target);
  json_auto_t *json = fk_json_load(path, FK_IGNORED);
  return json_incref(json_object_get(json, "points"));
}
