#include "run/stops.h"

#include <errno.h>
#include <signal.h>

#include "output/folder.h"

// A signal that is blocked needs no handler, and interrupts no call in MPI or HDF5.
Status stops_listen(Error *error) {
  sigset_t held;
  if (sigemptyset(&held) != 0 || sigaddset(&held, SIGUSR1) != 0 ||
      sigprocmask(SIG_BLOCK, &held, NULL) != 0 || signal(SIGXFSZ, SIG_IGN) == SIG_ERR)
    return FAIL(error, STATUS_SYSTEM, "cannot set up signals: %s", strerror(errno));
  return STATUS_OK;
}

bool stops_have_signal(void) {
  sigset_t pending;
  return sigpending(&pending) == 0 && sigismember(&pending, SIGUSR1) == 1;
}

bool stops_have_file(const char *output) {
  return path_exists(path_of("%s/" STOP_FILE, output).text);
}
