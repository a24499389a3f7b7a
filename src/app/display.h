// What the user reads. Only rank 0 prints, and nothing here is collective.
#pragma once

#include "base/text.h"
#include "parallel/world.h"

typedef struct {
  bool speaks, is_quiet;
  bool is_terminal;  // progress then replaces itself in place
  bool line_is_open; // a progress line is on the screen
  int64_t lines_logged;
  double last_progress; // when it was shown
} Display;

Display display_create(const World *world, bool quiet);

// A line on standard output, with its label in the margin. --quiet silences it.
void display_line(Display *display, const char *label, const char *format, ...) PRINTF_LIKE(3);

// As it is, on standard output, even with --quiet.
void display_text(Display *display, const char *text);

// Shown as often as is useful, and always if it is the last.
void display_progress(Display *display, bool is_last, const char *format, ...) PRINTF_LIKE(3);

// These go to standard error. Each line of a warning is one of its own.
void display_warnings(Display *display, const char *lines);
void display_error(Display *display, const char *message);
