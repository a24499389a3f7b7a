// Checks the [solid] sections, and loads and transforms their STL files.
#pragma once

#include "reader/reader.h"

// Checks the solids' sections, and reads their files. Collective.
Status reader_load_solids(Reader *reader);
