// Checks the [zone] sections, and completes them and the solids that turn with them.
#pragma once

#include "reader/reader.h"

// Call it once the shapes are loaded, and before the surfaces are listed.
Status reader_complete_zones(Reader *reader);

// Sets has_stiff_zones. Call it once the flow's scales are known.
void reader_find_stiff_zones(Case *config);
