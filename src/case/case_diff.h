// Compares the `problem` texts of two cases, which have a line "key = value" for each value.
#pragma once

#include "base/lookup.h"
#include "base/text.h"

#define STATISTICS_START "statistics.start"

// The value of a key; empty if the problem has none.
Span case_diff_value(const char *problem, const char *key);

// Adds each key, with its value as the text. Of two lines with one key, the first counts.
void case_diff_index(const char *problem, Lookup *values);

// Appends a line for each value that differs, among the keys that begin with `prefix`; nothing if
// they agree.
void case_diff_compare(const char *before, const char *now, const char *prefix, Text *differences);

// The same for all keys, less any start of the statistics that is still to come at `time`.
void case_diff_compare_until(const char *before, const char *now, double time, Text *differences);
