// The ways in which a user asks a run to stop. Nothing here is collective.
#pragma once

#include <stdbool.h>

#include "base/status.h"

// Call before any thread is started. SIGUSR1 is then held back for stops_have_signal, and a file
// size limit makes a write fail instead of killing the program.
Status stops_listen(Error *error);

bool stops_have_signal(void);
bool stops_have_file(const char *output);
