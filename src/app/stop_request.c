// The signals are blocked and then polled. A blocked signal needs no handler, and interrupts no
// call in MPI or HDF5.
#include "app/stop_request.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "output/folder.h"

// `timeout` signals both the program and its process group. Two interrupts within this time
// therefore count as one.
static const struct timespec SAME_INTERRUPT = {.tv_nsec = 25000000};

enum { WATCHER_STACK_BYTES = 1 << 20 };

static Status signal_failure(int cause, Error *error) {
  return FAIL(error, STATUS_SYSTEM, "cannot set up signals: %s", strerror(cause));
}

// These calls fail only for an invalid signal number.
static sigset_t signal_set(int number) {
  sigset_t set;
  (void)sigemptyset(&set);
  (void)sigaddset(&set, number);
  return set;
}

static Status mask_signal(int how, int number, Error *error) {
  const sigset_t set = signal_set(number);
  const int cause = pthread_sigmask(how, &set, NULL);
  return cause ? signal_failure(cause, error) : STATUS_OK;
}

static bool is_ignored(int number) {
  struct sigaction action;
  return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

// Linux keeps a blocked signal pending even if it is ignored. So the signals that nohup, or a
// script's &, has set to be ignored are not blocked.
static Status mask_terminations(int how, Error *error) {
  if (!is_ignored(SIGINT)) TRY(mask_signal(how, SIGINT, error));
  if (!is_ignored(SIGHUP)) TRY(mask_signal(how, SIGHUP, error));
  return mask_signal(how, SIGTERM, error);
}

Status stop_request_listen(Error *error) {
  if (signal(SIGXFSZ, SIG_IGN) == SIG_ERR) return signal_failure(errno, error);
  TRY(mask_signal(SIG_BLOCK, SIGUSR1, error));
  return mask_terminations(SIG_BLOCK, error);
}

Status stop_request_let_through(Error *error) { return mask_terminations(SIG_UNBLOCK, error); }

// Turns the first SIGINT into a pending SIGTERM, and lets a second SIGINT kill the program.
static void *watch_interrupts(void *unused) {
  const sigset_t interrupt = signal_set(SIGINT);
  int number;
  if (sigwait(&interrupt, &number) == 0 && kill(getpid(), SIGTERM) == 0)
    (void)sigtimedwait(&interrupt, NULL, &SAME_INTERRUPT);
  if (mask_signal(SIG_UNBLOCK, SIGINT, &(Error){0}) == STATUS_OK)
    for (;;) pause();
  return unused;
}

static int start_watcher(void) {
  pthread_attr_t attributes;
  pthread_t watcher;
  int cause = pthread_attr_init(&attributes);
  if (cause) return cause;
  cause = pthread_attr_setstacksize(&attributes, WATCHER_STACK_BYTES);
  if (!cause) cause = pthread_create(&watcher, &attributes, watch_interrupts, NULL);
  if (!cause) cause = pthread_detach(watcher);
  (void)pthread_attr_destroy(&attributes);
  return cause;
}

// Ctrl-C also ends a `tee` that the run prints to, and the broken pipe must not kill the run.
Status stop_request_guard_run(Error *error) {
  if (signal(SIGPIPE, SIG_IGN) == SIG_ERR) return signal_failure(errno, error);
  const int cause = is_ignored(SIGINT) ? 0 : start_watcher();
  return cause ? signal_failure(cause, error) : STATUS_OK;
}

static bool is_pending(int number) {
  sigset_t pending;
  return sigpending(&pending) == 0 && sigismember(&pending, number) == 1;
}

bool stop_request_have_warning(const char *signal_file) {
  return is_pending(SIGUSR1) || (signal_file && path_exists(signal_file));
}

bool stop_request_have_termination(void) { return is_pending(SIGTERM) || is_pending(SIGHUP); }

bool stop_request_have_file(const char *output) {
  return path_exists(path_of("%s/" STOP_FILE, output).text);
}
