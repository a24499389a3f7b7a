// Describes the solids that come from files, so that a user can see what was read.
#pragma once

#include "case/case.h"

// Appends comment lines with the area and the bounds of each such solid and of its parts, as placed
// in the box, and a hint if its size suggests millimetres.
void file_report_append(const Case *config, Text *text);
