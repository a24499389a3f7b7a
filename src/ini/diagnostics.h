// Collects the errors of a case, so that the user gets them all at once.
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

// Adds "; did you mean ...?" to the last diagnostic, if there is a suggestion.
void diagnostics_suggest(Diagnostics *diagnostics, const Suggestion *suggestion);

// Fails as bad input if there are diagnostics, with a line for each in the file's order.
Status diagnostics_status(const Diagnostics *diagnostics, Error *error);
