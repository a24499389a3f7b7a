// The program's output to the terminal or a log. Only rank 0 prints, and nothing here is
// collective.
#pragma once

#include "base/text.h"
#include "parallel/world.h"

typedef struct {
  bool is_first_rank, is_quiet;
  bool is_terminal;    // whether each progress line overwrites the one before
  bool line_is_open;   // whether a progress line is waiting to be overwritten
  Text *kept_warnings; // if set, it gets the warnings, each ended by a line break
  int64_t lines_logged;
  double last_progress; // on world_clock
} Display;

Display display_create(const World *world, bool quiet);

// Prints a line on standard output, with its label in the margin. --quiet silences it.
void display_line(Display *display, const char *label, const char *format, ...) PRINTF_LIKE(3);

// Prints the text as display_line does, and releases it.
void display_take_line(Display *display, const char *label, Text *text);

// Prints the text unchanged on standard output, even with --quiet.
void display_text(Display *display, const char *text);

// Prints a progress line, unless the previous line is too recent. The last line is always printed.
void display_progress(Display *display, bool is_last, const char *format, ...) PRINTF_LIKE(3);

// These two print on standard error. Each of the `lines` is a separate warning.
void display_warnings(Display *display, const char *lines);
void display_error(Display *display, const char *message);

INLINE const char *plural(int64_t count) { return count == 1 ? "" : "s"; }
