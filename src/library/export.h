// Writes a run's present state as an output folder, as the program does when it ends or is stopped.
#pragma once

#include "library/session.h"

// Collective, and all ranks get the same status.
Status export_state(Session *session, const char *folder, bool replace, Error *error);
