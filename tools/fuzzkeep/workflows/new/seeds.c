#include "workflows/new/seeds.h"

enum {
  MOST_SEEDS = 12,
  LARGEST_FOLDER = 200, /* each seed becomes a test */
  LEAST_PERCENT = 2,    /* of what the best file reaches; any bytes find a new way to be refused */
  LEAST_FIRST_PERCENT = 5, /* of all that the trial reached */
  LEAST_PERCENT_OF_CODE = 50
};

static bool suits_as_a_whole(const fk_trial *trial, const char *folder, size_t least) {
  FK_STRINGS(paths);
  size_t passing = 0;
  size_t deep = 0;
  fk_glob_folder(folder, "*", &paths);
  for (const fk_sample *each = trial->samples.items;
       each < trial->samples.items + trial->samples.count; each++) {
    bool inside =
        each->usable && !fk_is_project_file(each->path) && fk_strings_has(&paths, each->path);
    passing += inside;
    deep += inside && fk_edges_beyond(&each->edges, &trial->noise) >= least;
  }
  return paths.count > 1 && paths.count <= LARGEST_FOLDER && passing == paths.count &&
         2 * deep >= passing;
}

static bool is_code_that_counts(const fk_trial *trial, const fk_sample *sample) {
  return 100 * fk_edges_beyond(&sample->edges, &trial->noise) >=
         LEAST_PERCENT_OF_CODE * trial->edges;
}

/* The project's own code is noise too, except to a library that reads such code. */
static void add_what_code_reaches(const fk_trial *trial, fk_edges *reached) {
  const fk_sample *end = trial->samples.items + trial->samples.count;
  bool counts = false;
  for (const fk_sample *each = trial->samples.items; each < end; each++) {
    counts = counts || (fk_is_project_file(each->path) && is_code_that_counts(trial, each));
  }
  for (const fk_sample *each = trial->samples.items; !counts && each < end; each++) {
    if (fk_is_project_file(each->path)) {
      fk_edges_add(reached, each->edges.items, each->edges.count);
    }
  }
}

void fk_choose_seeds(const fk_trial *trial, fk_strings *seeds) {
  fk_edges reached = {0};
  size_t first_gain = 0;
  fk_edges_add(&reached, trial->noise.items, trial->noise.count);
  add_what_code_reaches(trial, &reached);
  for (size_t picks = 0; picks < MOST_SEEDS; picks++) {
    const fk_sample *best = NULL;
    size_t most = 0;
    for (const fk_sample *each = trial->samples.items;
         each < trial->samples.items + trial->samples.count; each++) {
      size_t gain = each->usable ? fk_edges_beyond(&each->edges, &reached) : 0;
      bool pays =
          gain >=
          (picks > 0 ? LEAST_PERCENT * first_gain : LEAST_FIRST_PERCENT * trial->edges) / 100;
      if (pays && (gain > most || (best != NULL && gain == most && each->size < best->size))) {
        best = each;
        most = gain;
      }
    }
    if (best == NULL) {
      break;
    }
    FK_AUTO char *folder = fk_parent_path(best->path);
    first_gain = FK_MAX(first_gain, most);
    fk_edges_add(&reached, best->edges.items, best->edges.count);
    fk_strings_add_once(seeds, fk_strings_has(seeds, folder) ||
                                       suits_as_a_whole(trial, folder, (first_gain + 3) / 4)
                                   ? folder
                                   : best->path);
  }
  fk_edges_free(&reached);
  fk_strings_sort(seeds);
}

bool fk_needs_strings(const fk_trial *trial) {
  return trial->fails_on_string ||
         100 * trial->edges_of_strings > LEAST_FIRST_PERCENT * trial->edges;
}
