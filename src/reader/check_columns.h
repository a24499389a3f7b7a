// Checks that no output table gets one column name twice. Column names are joined from the names of
// scalars and probes, so different pairs can give the same one.
#pragma once

#include "reader/reader.h"

// Refuses names that would give a table the same column twice.
void reader_check_columns(Reader *reader);
