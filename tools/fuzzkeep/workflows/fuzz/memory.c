#include "workflows/fuzz/memory.h"
#include "core/result.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static fk_memory_file empty_file(void) {
  return fk_memory_file_open(&(fk_bytes){0});
}

/* A worker that is starting may open the path at any moment. */
static void replace_with_empty(const fk_memory_file *file) {
  int empty = empty_file().fd;
  dup3(empty, file->fd, O_CLOEXEC);
  close(empty);
}

void fk_memory_lend(fk_havoc_memory *memory, const fk_worker *worker, fk_plan *plan) {
  size_t i = 0;
  while (i < memory->state_count && memory->states[i].user != NULL) {
    i++;
  }
  if (memory->state_count == 0) {
    memory->corpus = empty_file();
  }
  if (i == memory->state_count) {
    FK_APPEND(memory->states, memory->state_count)->file = empty_file();
  }
  memory->states[i].user = worker;
  memory->states[i].current = true;
  plan->state = memory->states[i].file.path;
  plan->corpus = memory->corpus.path;
}

void fk_memory_take_back(fk_havoc_memory *memory, const fk_worker *worker, bool ended_well) {
  size_t i = 0;
  while (i < memory->state_count && memory->states[i].user != worker) {
    i++;
  }
  if (i == memory->state_count) {
    return;
  }
  memory->states[i].user = NULL;
  if (!ended_well) {
    replace_with_empty(&memory->states[i].file);
  }
  if (!ended_well && memory->states[i].current) {
    replace_with_empty(&memory->corpus);
    for (i = 0; i < memory->state_count; i++) {
      memory->states[i].current = false;
    }
  }
}

void fk_memory_free(fk_havoc_memory *memory) {
  for (size_t i = 0; i < memory->state_count; i++) {
    close(memory->states[i].file.fd);
  }
  if (memory->state_count > 0) {
    close(memory->corpus.fd);
  }
  free(memory->states);
  *memory = (fk_havoc_memory){0};
}
