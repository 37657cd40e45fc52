#include "os/command.h"
#include "os/reaper.h"
#include "run/memory_file.h"
#include "run/signals.h"

#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
  DEFAULT_TIMEOUT_MS = 60000,
  GRACE_MS = 1000, /* for a build tool to remove what it has half written */
  MAX_PARSED_OUTPUT = 256 * 1024 * 1024,
  FILES_A_CALL = 200
};

/* Returns whether the process ended before the deadline, the size limit and further interrupts. */
static bool follow(fk_command *command, fk_process *process, fk_capture *capture, uint64_t deadline,
                   int interrupts) {
  char chunk[65536];
  uint64_t began_ms = fk_now_ms();
  for (;;) {
    bool ended = fk_process_ended(process);
    size_t size = 0;
    while (command->parsed && command->output.size <= MAX_PARSED_OUTPUT &&
           (size = fk_process_read(process, chunk, sizeof chunk)) > 0) {
      if (command->sift != NULL) {
        command->sift(command->sieve, chunk, size, &command->output);
      } else {
        fk_bytes_add(&command->output, chunk, size);
      }
    }
    if (!command->parsed) {
      fk_process_drain(process, capture);
    }
    if (command->output.size > MAX_PARSED_OUTPUT) {
      return false;
    }
    if (ended || fk_now_ms() > deadline || fk_interrupts() > interrupts) {
      return ended;
    }
    if (command->meanwhile != NULL) {
      command->meanwhile(command->log, &capture->kept, fk_now_ms() - began_ms);
    }
    struct pollfd fds[2] = {{process->output, POLLIN, 0}};
    fk_wait(fds, 1, 100);
  }
}

bool fk_command_run(fk_command *command, fk_error *error) {
  fk_launch launch = {.arguments = &command->arguments,
                      .environment = &command->environment,
                      .directory = command->directory,
                      .drop_errors = command->parsed};
  uint64_t timeout_ms = command->timeout_ms != 0 ? command->timeout_ms : DEFAULT_TIMEOUT_MS;
  const char *name = fk_base_name(command->arguments.items[0]);
  fk_process process = {0};
  fk_capture capture = {0};
  fk_bytes_set(&command->output, "", 0);
  command->finished = false;
  if (!fk_process_start(&process, &launch, error)) {
    return false;
  }
  command->finished =
      follow(command, &process, &capture, fk_now_ms() + timeout_ms, command->interrupts);
  if (!command->finished) {
    kill(-process.id, SIGTERM);
    follow(command, &process, &capture, fk_now_ms() + GRACE_MS, INT_MAX);
    fk_kill_session(process.id);
  }
  command->status = fk_process_finish(&process, command->parsed ? NULL : &capture);
  fk_capture_text(&capture, FK_CAPTURE_TAIL, &command->output);
  fk_capture_free(&capture);
  if (!command->finished) {
    return fk_interrupts() > command->interrupts ? fk_fail(error, "%s was interrupted", name)
           : command->output.size > MAX_PARSED_OUTPUT
               ? fk_fail(error, "%s printed more than 256 MiB", name)
               : fk_fail(error, "our watchdog ended %s after %g s", name,
                         (double)timeout_ms / 1000);
  }
  FK_AUTO char *ending = fk_describe_status(command->status);
  return command->status == 0 || fk_fail(error, "%s ended with %s", name, ending);
}

char *fk_command_answer(fk_command *command) {
  command->parsed = true;
  return fk_command_run(command, FK_IGNORED)
             ? fk_copy_n(command->output.data, strcspn(command->output.data, "\n"))
             : NULL;
}

void fk_command_free(fk_command *command) {
  fk_strings_free(&command->arguments);
  fk_strings_free(&command->environment);
  fk_bytes_free(&command->output);
}

bool fk_sha1_of_files(const char *cmake, const fk_strings *paths, fk_strings *hashes,
                      fk_error *error) {
  for (size_t first = 0; first < paths->count; first += FILES_A_CALL) {
    size_t end = FK_MIN(first + FILES_A_CALL, paths->count);
    FK_COMMAND(command);
    command.parsed = true;
    command.interrupts = INT_MAX; /* a finding cannot be saved without its name */
    fk_command_add(&command, cmake, "-E", "sha1sum", NULL);
    for (size_t i = first; i < end; i++) {
      fk_command_add(&command, paths->items[i], NULL);
    }
    bool ok = fk_command_run(&command, error);
    for (size_t i = first, at = 0; i < end; i++) { /* "<hash>  <path>\n", whatever is in the path */
      size_t size = FK_SHA1_SIZE + strlen(paths->items[i]) + 3;
      if (!ok || at + size > command.output.size) {
        return fk_fail(error, "cmake -E sha1sum cannot hash %s or a file after it",
                       paths->items[i]);
      }
      fk_strings_adopt(hashes, fk_copy_n(command.output.data + at, FK_SHA1_SIZE));
      at += size;
    }
  }
  return true;
}

bool fk_sha1_of_bytes(const char *cmake, const fk_bytes *content, fk_sha1 *sha1, fk_error *error) {
  FK_STRINGS(paths);
  FK_STRINGS(hashes);
  fk_memory_file file = fk_memory_file_open(content);
  fk_strings_add(&paths, file.path);
  bool ok = fk_sha1_of_files(cmake, &paths, &hashes, error);
  close(file.fd);
  if (ok) {
    memcpy(sha1->hex, hashes.items[0], sizeof sha1->hex);
  }
  return ok;
}
