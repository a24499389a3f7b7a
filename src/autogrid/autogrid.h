// The automatic grid: the box and the nodes that follow from [grid] cell_size and around. It
// depends only on the case's problem, and has the same bits on any machine. docs/grid.md has the
// rules.
#pragma once

#include "case/case.h"

// Completes the case's box, whose solids are loaded. An axis without a cell count gets one, and its
// nodes too unless they are uniform. On bad input, `key` is the key of [grid] that is to blame.
Status autogrid_build(Case *config, const char **key, Error *error);
