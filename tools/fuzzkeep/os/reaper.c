#include "os/reaper.h"
#include "os/files.h"
#include "run/process.h"
#include "run/signals.h"
#include "support/read.h"

#include "run/meter.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  MAX_ENVIRONMENT = 8 * 1024 * 1024,
  MAX_SWEEPS = 100 /* a process may fork while it is being looked for */
};

typedef enum relation {
  BY_PARENT,
  BY_SESSION,
  BY_MARK /* it has inherited our mark, so we started it or one of its ancestors */
} relation;

static char mark[48]; /* the name of an environment variable that only this run sets */
static int reaper_pipe = -1;
static pid_t reaper;

static bool is_related(pid_t process, relation how, pid_t to) {
  if (how != BY_MARK) {
    fk_process_facts facts = fk_process_facts_of(process);
    return facts.state != 'Z' && (how == BY_PARENT ? facts.parent : facts.session) == to;
  }
  FK_AUTO char *path = fk_format("/proc/%d/environ", (int)process);
  FK_BYTES(text);
  return fk_read_file(path, MAX_ENVIRONMENT, &text, FK_IGNORED) &&
         memmem(text.data, text.size, mark, strlen(mark)) != NULL;
}

static void kill_related(relation how, pid_t to) {
  bool found = true;
  for (int sweep = 0; found && sweep < MAX_SWEEPS; sweep++) {
    FK_STRINGS(names);
    fk_list_folder("/proc", &names);
    found = false;
    for (size_t i = 0; i < names.count; i++) {
      pid_t id = (pid_t)strtol(names.items[i], NULL, 10);
      if (id > 0 && is_related(id, how, to) && kill(id, SIGKILL) == 0) {
        found = true;
      }
    }
    usleep(found ? 2000 : 0);
  }
}

void fk_kill_session(pid_t session) {
  kill_related(BY_SESSION, session);
}

static void keep(int announcements) {
  pid_t *sessions = NULL;
  size_t count = 0;
  setsid();
  prctl(PR_SET_NAME, "fk-reaper");
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
    close(fd);
  }
  pid_t id = -1;
  while (read(announcements, &id, sizeof id) == sizeof id && id != 0) {
    if (id > 0) {
      sessions = fk_resize(sessions, count + 1, sizeof id);
      sessions[count++] = id;
    }
    for (size_t i = 0; i < count; i++) {
      sessions[i] = sessions[i] == -id ? sessions[--count] : sessions[i];
    }
  }
  for (size_t i = 0; i < count; i++) {
    fk_kill_session(sessions[i]);
  }
  if (id != 0) { /* the program did not say goodbye, so it cannot end its daemons itself */
    kill_related(BY_MARK, 0);
  }
  _exit(0);
}

bool fk_reaper_start(fk_error *error) {
  int ends[2];
  snprintf(mark, sizeof mark, "FUZZKEEP_RUN_%07d_%015llu", (int)getpid(),
           (unsigned long long)fk_now_ms());
  setenv(mark, "1", 1);
  reaper = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (reaper < 0) {
    return fk_fail(error, "cannot start a process: %s", strerror(errno));
  }
  if (reaper == 0) {
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    close(ends[1]);
    keep(ends[0]);
  }
  close(ends[0]);
  reaper_pipe = ends[1];
  fk_process_announce_to(reaper_pipe);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  return true;
}

void fk_reaper_stop(void) {
  fk_process_announce_to(-1);
  pid_t goodbye = 0;
  ssize_t written = write(reaper_pipe, &goodbye, sizeof goodbye); /* or else it just sweeps more */
  (void)written;
  close(reaper_pipe);
  waitpid(reaper, NULL, 0);
  pid_t reaped = 0;
  for (int sweep = 0; reaped >= 0 && sweep < MAX_SWEEPS; sweep++) {
    while ((reaped = waitpid(-1, NULL, WNOHANG)) > 0) {
    }
    if (reaped == 0) {
      kill_related(BY_PARENT, getpid());
    }
  }
}
