// The ways in which a user asks a run to stop. Nothing here is collective.
#pragma once

#include <stdbool.h>

#include "base/status.h"

// Call before any thread is started. The signals that stop a run are then blocked, and polled by
// the functions below, and a file size limit makes a write fail instead of killing the program.
Status stop_request_listen(Error *error);

// Call one of these two next. In a run, a second Ctrl-C ends the program at once, and a closed pipe
// does not. Any other action has nothing to save, and signals end it as they end other programs.
Status stop_request_guard_run(Error *error);
Status stop_request_let_through(Error *error);

// Says whether SIGUSR1 has come, which warns that the time will soon be up. A file that exists
// stands in for it, unless its path is NULL.
bool stop_request_have_warning(const char *signal_file);

// Says whether SIGTERM, SIGINT or SIGHUP has come, after which the program may be killed at any
// moment.
bool stop_request_have_termination(void);

// Says whether the output folder holds the stop file.
bool stop_request_have_file(const char *output);
