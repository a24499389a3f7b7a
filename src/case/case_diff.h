// Compares the `problem` texts of two cases, which have a line "key = value" for each value.
#pragma once

#include "base/lookup.h"
#include "base/text.h"

#define STATISTICS_START "statistics.start"

// Returns the value of a key, which is empty if the problem lacks it.
Span case_diff_value(const char *problem, const char *key);

// Indexes the values by key. If a key is repeated, its first line counts.
void case_diff_index(const char *problem, Lookup *values);

// Appends a line for each value that differs, among the keys that begin with `prefix`; nothing if
// they agree. Numbers may differ by rounding.
void case_diff_compare(const char *before, const char *now, const char *prefix, Text *differences);

// Compares all keys, but ignores a start of the statistics that has not come by `time`.
void case_diff_compare_until(const char *before, const char *now, double time, Text *differences);
