// Collects what is wrong with a case, so that the user hears all of it in one go.
#pragma once

#include "base/text.h"
#include "base/words.h"

// Where something was written: a line of the file, the file as a whole, or the command line.
enum { WHOLE_FILE = 0, COMMAND_LINE = -1 };

enum { MAX_COMPLAINTS = 20, COMPLAINT_BYTES = 380 };

typedef struct {
  const char *path;
  int count; // it goes on counting past MAX_COMPLAINTS
  struct {
    int line;
    char text[COMPLAINT_BYTES];
  } list[MAX_COMPLAINTS];
} Complaints;

// Appends "case.ini:12: ".
void complaints_append_place(const Complaints *complaints, int line, Text *text);

void complain(Complaints *complaints, int line, const char *format, ...) PRINTF_LIKE(3);

// Adds "; did you mean ...?" to the last complaint, if there is a suggestion.
void complaints_suggest(Complaints *complaints, const Suggestion *suggestion);

// Bad input with a line for each complaint, in the file's order; or no failure, if there are none.
Status complaints_verdict(const Complaints *complaints, Error *error);
