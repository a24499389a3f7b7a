// Keeps the results of a run that has ended, when it goes on. Nothing here is collective.
#pragma once

#include "case/case.h"

// Puts the summary, case, lines and statistics in earlier/STEP, if the run in the folder is
// complete or was stopped with a line that the case no longer has.
Status archive_results(const char *output, const Case *config, Error *error);

// Whether that was done for this step, whose snapshot and slices then stay too.
bool archive_has(const char *output, int64_t step);
