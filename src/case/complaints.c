#include "case/complaints.h"

#include <stdio.h>
#include <string.h>

void complaints_append_place(const Complaints *complaints, int line, Text *text) {
  if (line > 0)
    text_append(text, "%s:%d: ", complaints->path, line);
  else
    text_append(text, "%s: ", line == COMMAND_LINE ? "--set" : complaints->path);
}

void complain(Complaints *complaints, int line, const char *format, ...) {
  const int slot = complaints->count++;
  if (slot >= MAX_COMPLAINTS) return;
  complaints->list[slot].line = line;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(complaints->list[slot].text, COMPLAINT_BYTES, format, arguments);
  va_end(arguments);
}

void complaints_suggest(Complaints *complaints, const Suggestion *suggestion) {
  if (!suggestion->best || complaints->count > MAX_COMPLAINTS) return;
  char *text = complaints->list[complaints->count - 1].text;
  const size_t used = strlen(text);
  snprintf(text + used, COMPLAINT_BYTES - used, "; did you mean '%s'?", suggestion->best);
}

// The lines of the file come first.
static unsigned rank_of(int line) { return (unsigned)line - 1; }

Status complaints_verdict(const Complaints *complaints, Error *error) {
  if (complaints->count == 0) return STATUS_OK;
  const int listed = complaints->count < MAX_COMPLAINTS ? complaints->count : MAX_COMPLAINTS;
  bool told[MAX_COMPLAINTS] = {false};
  Text text = {0};
  for (int done = 0; done < listed; done++) {
    int next = -1;
    for (int n = 0; n < listed; n++)
      if (!told[n] &&
          (next < 0 || rank_of(complaints->list[n].line) < rank_of(complaints->list[next].line)))
        next = n;
    told[next] = true;
    if (done > 0) text_append(&text, "\n");
    complaints_append_place(complaints, complaints->list[next].line, &text);
    text_append(&text, "%s", complaints->list[next].text);
  }
  if (complaints->count > listed) text_append(&text, "\nand %d more", complaints->count - listed);
  error_describe(error, "%s", text_string(&text));
  text_release(&text);
  return STATUS_BAD_INPUT;
}
