#include "engines/collision.h"
#include "os/files.h"
#include "run/file_watch.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
  KEPT_NAMES = 1024,
  KEPT_TEMPORARIES = 4
};

struct fk_referee {
  _Atomic fk_file_habit habit;
  _Atomic bool holds;
  char shared[FK_LONGEST_PATH];
  /* The hashes of names that it has lately changed. The lowest bit is set for a temporary one. */
  uint64_t names[KEPT_NAMES];
  uint64_t temporaries[KEPT_TEMPORARIES]; /* more random names would match by chance */
  size_t temporary_count;
  fk_strings own;
  int ends[2]; /* of the socket pair: the program's, and the worker's */
  int watch;
  pthread_t thread;
  fk_referee *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of the list, `names` and `shared` */
static fk_referee *referees;
static uint64_t met[KEPT_NAMES]; /* names for which a worker was held */

static void note_shared(fk_referee *referee, const char *path) {
  if (referee->habit < FK_SHARES_A_FILE) {
    memcpy(referee->shared, path, strlen(path) + 1);
    referee->habit = FK_SHARES_A_FILE;
  }
}

static bool has_changed(const fk_referee *referee, size_t at, uint64_t name) {
  bool changed = referee->names[at] == name;
  for (size_t i = 0; i < KEPT_TEMPORARIES; i++) {
    changed = changed || referee->temporaries[i] == name;
  }
  return changed;
}

static bool may_use(fk_referee *self, const char *path, const fk_file_call *call) {
  fk_file_use use = call->use;
  for (size_t i = 0; i < self->own.count; i++) {
    if (fk_path_within(self->own.items[i], path)) {
      return true;
    }
  }
  if (self->habit == FK_CHANGES_NO_FILE) {
    self->habit = use == FK_FILE_LOOKED_UP     ? FK_CHANGES_NO_FILE
                  : fk_watch_may_disturb(call) ? FK_CANNOT_BE_WATCHED
                                               : FK_CHANGES_OWN_FILES;
    return use == FK_FILE_LOOKED_UP;
  }
  uint64_t name = fk_hash(path, strlen(path)) & ~UINT64_C(1);
  size_t at = (size_t)(name >> 32 ^ name >> 1) % KEPT_NAMES;
  for (fk_referee *other = referees; other != NULL; other = other->next) {
    if (other != self && has_changed(other, at, name) && !other->holds) {
      /* mkstemp() can give two processes one name, but not twice. */
      if (other->names[at] == name || met[at] == name) {
        note_shared(other, path);
        note_shared(self, path);
      }
      met[at] = name;
      return false;
    }
  }
  if (use == FK_FILE_TEMPORARY) {
    self->temporaries[self->temporary_count++ % KEPT_TEMPORARIES] = name;
    self->names[at] = name | 1;
  } else if (use == FK_FILE_CHANGED && self->names[at] != (name | 1)) {
    self->names[at] = name;
  }
  return true;
}

static void *answer_calls(void *context) {
  fk_referee *self = context;
  fk_file_call call;
  struct pollfd fds[] = {{self->watch, POLLIN, 0}, {self->ends[0], POLLIN, 0}};
  while (!self->holds && poll(fds, FK_COUNT(fds), -1) > 0 && fds[0].revents == POLLIN &&
         fds[1].revents == 0) {
    if (fk_watch_read(self->watch, &call)) {
      pthread_mutex_lock(&lock);
      for (size_t i = 0; i < call.count && !self->holds; i++) {
        self->holds = !may_use(self, call.paths[i], &call);
      }
      pthread_mutex_unlock(&lock);
      if (!self->holds) {
        fk_watch_allow(self->watch, &call);
      }
    }
  }
  return NULL;
}

fk_referee *fk_referee_new(fk_file_habit habit, const fk_strings *own) {
  fk_referee *referee = fk_alloc(sizeof *referee);
  referee->habit = habit;
  referee->watch = referee->ends[0] = referee->ends[1] = -1;
  fk_strings_add_all(&referee->own, own);
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, referee->ends);
  pthread_mutex_lock(&lock);
  referee->next = referees;
  referees = referee;
  pthread_mutex_unlock(&lock);
  return referee;
}

void fk_referee_enter(const fk_referee *referee) {
  if (referee->ends[1] >= 0) {
    fk_watch_me(referee->ends[1], referee->habit != FK_CHANGES_NO_FILE);
  }
}

void fk_referee_start(fk_referee *referee) {
  sigset_t all;
  sigset_t before;
  referee->watch = fk_watch_receive(referee->ends[0]);
  if (referee->watch < 0) { /* nothing shows that it changes no file */
    referee->habit = FK_MAX(referee->habit, FK_CHANGES_OWN_FILES);
    return;
  }
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  if (pthread_create(&referee->thread, NULL, answer_calls, referee) != 0) {
    abort(); /* as when memory runs out */
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool fk_referee_holds(const fk_referee *referee) {
  return referee != NULL && referee->holds;
}

fk_file_habit fk_referee_habit(const fk_referee *referee, const char **path) {
  fk_file_habit habit = referee != NULL ? referee->habit : FK_CHANGES_NO_FILE;
  *path = habit == FK_SHARES_A_FILE ? referee->shared : "";
  return habit;
}

void fk_referee_free(fk_referee *referee) {
  if (referee == NULL) {
    return;
  }
  if (referee->watch >= 0) {
    shutdown(referee->ends[1], SHUT_RDWR);
    pthread_join(referee->thread, NULL);
  }
  pthread_mutex_lock(&lock);
  fk_referee **link = &referees;
  while (*link != referee) {
    link = &(*link)->next;
  }
  *link = referee->next;
  pthread_mutex_unlock(&lock);
  close(referee->watch);
  close(referee->ends[0]);
  close(referee->ends[1]);
  fk_strings_free(&referee->own);
  free(referee);
}
