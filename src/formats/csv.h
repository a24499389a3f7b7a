// Writes and reads the column names in the header of a CSV file. A spreadsheet would take a name
// that begins with a minus sign for a formula, so such a name gets an apostrophe in front.
#pragma once

#include "base/span.h"
#include "base/text.h"

// Appends a comma-separated list of names.
void csv_append_names(Text *text, const char *names);

// Removes the first name from a header, and returns it without the apostrophe.
Span csv_take_name(Span *header);
