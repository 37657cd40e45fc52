#include "core/cover.h"

#include <stdlib.h>
#include <string.h>

static int compare_edges(const void *a, const void *b) {
  uint64_t left = *(const uint64_t *)a;
  uint64_t right = *(const uint64_t *)b;
  return (left > right) - (left < right);
}

static const uint64_t *find(const fk_edges *edges, uint64_t edge) {
  return edges->count > 0 ? bsearch(&edge, edges->items, edges->count, sizeof edge, compare_edges)
                          : NULL;
}

void fk_edges_add(fk_edges *edges, const uint64_t *more, size_t count) {
  uint64_t *news = fk_resize(NULL, count + 1, sizeof *news);
  size_t found = 0;
  size_t added = 0;
  for (size_t i = 0; i < count; i++) {
    news[found] = more[i];
    found += find(edges, more[i]) == NULL;
  }
  qsort(news, found, sizeof *news, compare_edges);
  for (size_t i = 0; i < found; i++) {
    news[added] = news[i];
    added += added == 0 || news[added - 1] != news[i];
  }
  size_t old = edges->count;
  edges->count += added;
  edges->items = fk_resize(edges->items, edges->count + 1, sizeof *news);
  for (size_t at = edges->count; added > 0;) {
    bool older = old > 0 && edges->items[old - 1] > news[added - 1];
    edges->items[--at] = older ? edges->items[--old] : news[--added];
  }
  free(news);
}

void fk_edges_subtract(fk_edges *edges, const fk_edges *known) {
  size_t kept = 0;
  for (size_t i = 0; i < edges->count; i++) {
    if (find(known, edges->items[i]) == NULL) {
      edges->items[kept++] = edges->items[i];
    }
  }
  edges->count = kept;
  edges->items = fk_resize(edges->items, kept + 1, sizeof *edges->items);
}

size_t fk_edges_beyond(const fk_edges *edges, const fk_edges *known) {
  size_t count = 0;
  for (size_t i = 0; i < edges->count; i++) {
    count += find(known, edges->items[i]) == NULL;
  }
  return count;
}

void fk_edges_free(fk_edges *edges) {
  free(edges->items);
  *edges = (fk_edges){0};
}

fk_sample *fk_samples_add(fk_samples *samples, const char *path) {
  samples->items = fk_resize(samples->items, samples->count + 1, sizeof(fk_sample));
  samples->items[samples->count] = (fk_sample){.path = fk_copy(path)};
  return &samples->items[samples->count++];
}

void fk_samples_free(fk_samples *samples) {
  for (size_t i = 0; i < samples->count; i++) {
    free(samples->items[i].path);
    fk_edges_free(&samples->items[i].edges);
  }
  free(samples->items);
  *samples = (fk_samples){0};
}

static int compare_samples(const void *a, const void *b) {
  const fk_sample *left = a;
  const fk_sample *right = b;
  return left->size != right->size ? (left->size > right->size ? 1 : -1)
                                   : strcmp(left->path, right->path);
}

/* Takes the sample that adds most, again and again. A gain only ever falls, so one that was last
 * seen below the best of this round need not be counted again. */
static void choose_greedily(fk_samples *samples, fk_edges *reached) {
  size_t *gains = fk_resize(NULL, samples->count, sizeof *gains);
  for (size_t i = 0; i < samples->count; i++) {
    samples->items[i].chosen = false;
    gains[i] = samples->items[i].usable ? samples->items[i].edges.count : 0;
  }
  for (;;) {
    fk_sample *best = NULL;
    size_t most = 0;
    for (size_t i = 0; i < samples->count; i++) {
      if (gains[i] > most) {
        gains[i] = fk_edges_beyond(&samples->items[i].edges, reached);
        best = gains[i] > most ? &samples->items[i] : best;
        most = FK_MAX(most, gains[i]);
      }
    }
    if (best == NULL) {
      break;
    }
    best->chosen = true;
    fk_edges_add(reached, best->edges.items, best->edges.count);
  }
  free(gains);
}

/* Adds `step` to the count of each edge of `sample`, and returns the lowest count. */
static int tally(const fk_sample *sample, const fk_edges *reached, int *counts, int step) {
  int lowest = INT32_MAX;
  for (size_t i = 0; i < sample->edges.count; i++) {
    int *count = &counts[find(reached, sample->edges.items[i]) - reached->items];
    *count += step;
    lowest = FK_MIN(lowest, *count);
  }
  return lowest;
}

/* Later choices may together have made an early one needless. The largest go first. */
static void drop_needless(fk_samples *samples, const fk_edges *reached) {
  int *counts = fk_alloc((reached->count + 1) * sizeof *counts);
  for (size_t i = 0; i < samples->count; i++) {
    if (samples->items[i].chosen) {
      tally(&samples->items[i], reached, counts, 1);
    }
  }
  for (size_t i = samples->count; i-- > 0;) {
    fk_sample *sample = &samples->items[i];
    if (sample->chosen && tally(sample, reached, counts, 0) > 1) {
      tally(sample, reached, counts, -1);
      sample->chosen = false;
    }
  }
  free(counts);
}

size_t fk_choose_cover(fk_samples *samples) {
  fk_edges reached = {0};
  if (samples->count == 0) {
    return 0;
  }
  qsort(samples->items, samples->count, sizeof(fk_sample), compare_samples);
  choose_greedily(samples, &reached);
  drop_needless(samples, &reached);
  size_t count = reached.count;
  fk_edges_free(&reached);
  return count;
}
