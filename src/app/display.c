#include "app/display.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/span.h"

enum { LINES_LOGGED_IN_FULL = 50 };
static const double TERMINAL_SECONDS = 0.1, LOG_SECONDS = 10;

// Open MPI gives each rank a pseudo-terminal even when mpirun writes to a file. So this function
// looks at mpirun's own output, which Linux shows in /proc.
static bool writes_to_terminal(void) {
  const char *terminal = getenv("TERM");
  if (!isatty(STDOUT_FILENO) || !terminal || strcmp(terminal, "dumb") == 0) return false;
  if (!getenv("OMPI_COMM_WORLD_SIZE")) return true;
  const Path parent = path_of("/proc/%ld/fd/1", (long)getppid());
  char target[PATH_MAX] = "";
  if (paths_are_same_file(parent.text, "/proc/self/fd/1")) return false; // The parent is a script.
  if (readlink(parent.text, target, sizeof target - 1) < 0) return false;
  return strstr(target, "/dev/pts/") == target || strstr(target, "/dev/tty") == target;
}

Display display_create(const World *world, bool quiet) {
  return (Display){
      .is_first_rank = world->rank == 0, .is_quiet = quiet, .is_terminal = writes_to_terminal()};
}

// A run is worth more than its log, so a failure to print stops nothing.
static void close_line(Display *display) {
  if (display->line_is_open) fputs("\r\033[K", stdout);
  display->line_is_open = false;
  fflush(stdout);
}

void display_line(Display *display, const char *label, const char *format, ...) {
  if (!display->is_first_rank || display->is_quiet) return;
  close_line(display);
  va_list arguments;
  va_start(arguments, format);
  printf("%-9s ", label);
  vprintf(format, arguments);
  va_end(arguments);
  putchar('\n');
  fflush(stdout);
}

void display_take_line(Display *display, const char *label, Text *text) {
  display_line(display, label, "%s", text_string(text));
  text_release(text);
}

void display_text(Display *display, const char *text) {
  if (!display->is_first_rank) return;
  close_line(display);
  fputs(text, stdout);
  fflush(stdout);
}

void display_progress(Display *display, bool is_last, const char *format, ...) {
  if (!display->is_first_rank || display->is_quiet) return;
  const double now = world_clock();
  const double pause = display->is_terminal                           ? TERMINAL_SECONDS
                       : display->lines_logged < LINES_LOGGED_IN_FULL ? 0
                                                                      : LOG_SECONDS;
  if (!is_last && now - display->last_progress < pause) return;
  display->last_progress = now;
  display->lines_logged++;
  close_line(display);
  va_list arguments;
  va_start(arguments, format);
  vprintf(format, arguments);
  va_end(arguments);
  display->line_is_open = display->is_terminal && !is_last;
  if (!display->line_is_open) putchar('\n');
  fflush(stdout);
}

void display_warnings(Display *display, const char *lines) {
  if (display->kept_warnings && *lines)
    text_append(display->kept_warnings, "%s%s", lines, strchr(lines, 0)[-1] == '\n' ? "" : "\n");
  if (!display->is_first_rank) return;
  close_line(display);
  for (Span rest = span_of(lines); rest.length > 0;) {
    const Span line = span_take_line(&rest);
    fprintf(stderr, "flowsolve: warning: %.*s\n", QUOTED_WHOLE(line));
  }
}

void display_error(Display *display, const char *message) {
  if (!display->is_first_rank) return;
  close_line(display);
  fprintf(stderr, "flowsolve: %s\n", message);
}
