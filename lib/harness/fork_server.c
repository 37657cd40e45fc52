/* Runs the inputs that arrive as requests in forks of the initialized harness. */
#include "harness/descriptors.h"
#include "harness/harness.h"
#include "harness/sanitizer.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static bool receive(void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t got = read(fk_descriptor_get(FK_REQUESTS), (char *)data + done, size - done);
    if (got == 0 || (got < 0 && errno != EINTR)) {
      return false;
    }
    done += got > 0 ? (size_t)got : 0;
  }
  return true;
}

static size_t allocated_bytes(void) {
  return __sanitizer_get_current_allocated_bytes != NULL ? __sanitizer_get_current_allocated_bytes()
                                                         : 0;
}

static void run_input(const fk_bytes *input, bool last) {
  fk_host_started();
  size_t before = allocated_bytes();
  fk_host_run(input);
  /* A leak check takes milliseconds, so it needs a reason. The empty input always gets one, which
   * finds what initializing leaked. */
  if ((allocated_bytes() != before || input->size == 0) && fk_host_leaked(last)) {
    _exit(EXIT_FAILURE);
  }
  fk_host_returned();
}

static void run_child(void) {
  static fk_bytes input;
  fk_request request = {0, FK_REQUEST_KEEP};
  while ((request.flags & FK_REQUEST_KEEP) != 0 && receive(&request, sizeof request)) {
    if ((request.flags & FK_REQUEST_EXIT) != 0) {
      fk_host_adopt();
      fk_host_forget_frames(true);
      exit(EXIT_SUCCESS);
    }
    input.data = (char *)fk_resize(input.data, request.size, 1);
    input.size = request.size;
    if (!receive(input.data, input.size)) {
      break;
    }
    run_input(&input, (request.flags & FK_REQUEST_KEEP) == 0);
  }
  fk_harness_end();
}

static bool request_comes(void) {
  struct pollfd requests = {fk_descriptor_get(FK_REQUESTS), POLLIN, 0};
  while (requests.fd >= 0 && poll(&requests, 1, -1) < 0 && errno == EINTR) {
  }
  return (requests.revents & POLLIN) != 0;
}

int fk_host_serve(void) {
  struct sigaction plain = {.sa_handler = SIG_DFL};
  struct sigaction own; /* which may reap our child before we do */
  sigaction(SIGCHLD, &plain, &own);
  fk_descriptor_get(FK_REQUESTS); /* a request is lost if initializing has left it no reader */
  fk_host_ready();
  while (request_comes()) {
    int status = 0;
    pid_t child = fork();
    if (child == 0) {
      sigaction(SIGCHLD, &own, NULL);
      run_child();
    }
    while (child > 0 && waitpid(child, &status, 0) < 0) {
      child = errno == EINTR ? child : -1;
    }
    if (child < 0) {
      break;
    }
    fk_host_send(FK_EVENT_ENDED, status);
  }
  _exit(EXIT_SUCCESS);
}
