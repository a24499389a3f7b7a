// Collects what is wrong with a case, so that the user hears all of it in one go.
#pragma once

#include "base/span.h"
#include "base/text.h"

// Where something was written: a line of the file, the file as a whole, or the command line.
enum { WHOLE_FILE = 0, COMMAND_LINE = -1 };

enum { MAX_DIAGNOSTICS = 20, DIAGNOSTIC_BYTES = 380 };

typedef struct {
  const char *path;
  int count; // it goes on counting past MAX_DIAGNOSTICS
  struct {
    int line;
    char text[DIAGNOSTIC_BYTES];
  } list[MAX_DIAGNOSTICS];
} Diagnostics;

// Appends "case.ini:12: ".
void diagnostics_append_place(const Diagnostics *diagnostics, int line, Text *text);

void diagnostics_add(Diagnostics *diagnostics, int line, const char *format, ...) PRINTF_LIKE(3);

// Adds "; did you mean ...?" to the last complaint, if there is a suggestion.
void diagnostics_suggest(Diagnostics *diagnostics, const Suggestion *suggestion);

// Bad input with a line for each complaint, in the file's order; or no failure, if there are none.
Status diagnostics_status(const Diagnostics *diagnostics, Error *error);
