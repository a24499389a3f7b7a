// The names in the header of a CSV file. A spreadsheet would take one that begins with a minus
// sign for a formula, so it gets an apostrophe in front.
#pragma once

#include "base/span.h"
#include "base/text.h"

// `names` has commas between them.
void csv_append_names(Text *text, const char *names);

// Takes the first name off a header, without any apostrophe.
Span csv_take_name(Span *header);
