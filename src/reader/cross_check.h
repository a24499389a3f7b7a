// Checks the settings of a case against each other.
#pragma once

#include "reader/reader.h"

// Checks the settings against each other and the grid, and derives what follows from them.
Status reader_cross_check(Reader *reader);
