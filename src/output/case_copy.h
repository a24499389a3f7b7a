// resolved_case.txt: the case that the results are of, for folders that have no checkpoint to say
// so.
#pragma once

#include "case/case.h"

#define CASE_COPY_SIGNATURE "# Written by flowsolve\n"

// Not collective.
Status case_copy_write(const char *output, const Case *config, Error *error);
