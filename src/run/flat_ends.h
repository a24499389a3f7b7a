// The flat ends of a solid's file, on which a user may want to put an inlet or an outlet.
#pragma once

#include "case/case.h"

// Appends a comment for each of the largest, with a `where` that picks it. It appends nothing for a
// mesh that cannot be closed, since the set-up reports that. Not collective.
void flat_ends_append(const Case *config, const Solid *solid, Text *text);
