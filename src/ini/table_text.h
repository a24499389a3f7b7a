// Parses two columns of numbers as spreadsheets and people save them. docs/case-file.md has the
// forms that are accepted.
#pragma once

#include "base/span.h"
#include "formula/table.h"

// Sets the rows of a table from the normalised text of its file.
Status table_parse(Table *table, Span text, Arena *arena, Error *error);
