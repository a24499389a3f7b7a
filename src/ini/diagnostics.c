#include "ini/diagnostics.h"

#include <stdio.h>
#include <string.h>

void diagnostics_append_place(const Diagnostics *diagnostics, int line, Text *text) {
  if (line > 0)
    text_append(text, "%s:%d: ", diagnostics->path, line);
  else
    text_append(text, "%s: ", line == COMMAND_LINE ? "--set" : diagnostics->path);
}

void diagnostics_add(Diagnostics *diagnostics, int line, const char *format, ...) {
  const int slot = diagnostics->count++;
  if (slot >= MAX_DIAGNOSTICS) return;
  diagnostics->list[slot].line = line;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(diagnostics->list[slot].text, DIAGNOSTIC_BYTES, format, arguments);
  va_end(arguments);
}

void diagnostics_suggest(Diagnostics *diagnostics, const Suggestion *suggestion) {
  if (!suggestion->best || diagnostics->count > MAX_DIAGNOSTICS) return;
  char *text = diagnostics->list[diagnostics->count - 1].text;
  const size_t used = strlen(text);
  snprintf(text + used, DIAGNOSTIC_BYTES - used, "; did you mean '%s'?", suggestion->best);
}

// The unsigned wrap-around sorts WHOLE_FILE and COMMAND_LINE after the lines of the file.
static unsigned sort_key(int line) { return (unsigned)line - 1; }

Status diagnostics_status(const Diagnostics *diagnostics, Error *error) {
  if (diagnostics->count == 0) return STATUS_OK;
  const int listed = diagnostics->count < MAX_DIAGNOSTICS ? diagnostics->count : MAX_DIAGNOSTICS;
  bool is_printed[MAX_DIAGNOSTICS] = {false};
  Text text = {0};
  for (int done = 0; done < listed; done++) {
    int next = -1;
    for (int n = 0; n < listed; n++)
      if (!is_printed[n] && (next < 0 || sort_key(diagnostics->list[n].line) <
                                             sort_key(diagnostics->list[next].line)))
        next = n;
    is_printed[next] = true;
    if (done > 0) text_append(&text, "\n");
    diagnostics_append_place(diagnostics, diagnostics->list[next].line, &text);
    text_append(&text, "%s", diagnostics->list[next].text);
  }
  if (diagnostics->count > listed) text_append(&text, "\nand %d more", diagnostics->count - listed);
  error_describe(error, "%s", text_string(&text));
  text_release(&text);
  return STATUS_BAD_INPUT;
}
