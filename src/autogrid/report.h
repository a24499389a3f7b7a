// What --check says of any grid: its box and cells, the blockage, and the y+ to expect.
#pragma once

#include "case/case.h"

// Appends lines of text. The case must be loaded.
Status grid_report(const Case *config, Text *text, Error *error);
