// Reads the text files that make up a case.
#pragma once

#include "parallel/world.h"

enum { MAX_INPUT_BYTES = 16 << 20 };

// Gives all ranks the file as rank 0 sees it, after input_normalise. Collective. A file that cannot
// be read is bad input.
Status input_read(const World *world, const char *path, Text *text, Error *error);

// Appends UTF-8 or UTF-16 as UTF-8 without a byte-order mark, with plain line ends, and with the
// spaces, minus signs and quotes of word processors made plain.
Status input_normalise(const Text *raw, const char *path, Text *text, Error *error);
