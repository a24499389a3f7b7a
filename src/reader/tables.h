// Loads the files of the [table] sections.
#pragma once

#include "reader/reader.h"

// It must precede all formulas, since they may use the tables. Collective.
Status reader_load_tables(Reader *reader);

// Warns of the formulas that will read beyond the rows of a table during the run.
Status reader_check_table_ranges(Reader *reader);
