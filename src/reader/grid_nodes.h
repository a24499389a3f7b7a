// Builds the grid of a case.
#pragma once

#include "reader/reader.h"

// Places the grid's nodes. Collective.
Status reader_build_grid(Reader *reader);
