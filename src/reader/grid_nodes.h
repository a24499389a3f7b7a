// Builds the grid of a case.
#pragma once

#include "reader/reader.h"

// Adapts a key of [grid] to whether cell_size is given, and points `value` at where it is read to,
// or at NULL if it is not to be read.
Status reader_adapt_grid_key(Reader *reader, const Section *section, Key *key, void **value);

// Places the grid's nodes, once the solids are loaded. Collective.
Status reader_build_grid(Reader *reader);
