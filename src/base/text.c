#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/portable.h"

static bool make_room(Text *text, size_t more) {
  const size_t needed = text->length + more + 1;
  if (text->out_of_memory) return false;
  if (needed <= text->capacity) return true;
  char *grown = realloc(text->bytes, 2 * needed);
  if (!grown) {
    text->out_of_memory = true;
    return false;
  }
  text->bytes = grown;
  text->capacity = 2 * needed;
  return true;
}

void text_append_list(Text *text, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  const int count = vsnprintf(NULL, 0, format, arguments);
  if (count < 0) text->out_of_memory = true;
  if (make_room(text, (size_t)count))
    text->length += (size_t)vsnprintf(text->bytes + text->length, (size_t)count + 1, format, again);
  va_end(again);
}

void text_append(Text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_append_list(text, format, arguments);
  va_end(arguments);
}

void text_append_bytes(Text *text, const char *bytes, size_t count) {
  if (!make_room(text, count)) return;
  memcpy(text->bytes + text->length, bytes, count);
  text->length += count;
  text->bytes[text->length] = '\0';
}

void text_append_number(Text *text, double value) {
  if (is_absent(value)) return;
  if (isnan(value)) value = NAN; // Its sign means nothing, and differs between devices.
  char digits[32];
  for (int precision = 15; precision <= 17; precision++) {
    snprintf(digits, sizeof digits, "%.*g", precision, value);
    if (strtod(digits, NULL) == value) break;
  }
  text_append_bytes(text, digits, strlen(digits));
}

const char *text_string(const Text *text) { return text->bytes ? text->bytes : ""; }

void text_insert(Text *text, size_t place, const char *string) {
  const size_t count = strlen(string), before = text->length;
  text_append_bytes(text, string, count);
  if (text->length == before) return;
  memmove(text->bytes + place + count, text->bytes + place, before - place);
  memcpy(text->bytes + place, string, count); // NOLINT(bugprone-not-null-terminated-result)
}

void text_truncate(Text *text, size_t length) {
  if (length >= text->length) return;
  text->length = length;
  text->bytes[length] = '\0';
}

Status text_check(const Text *text, Error *error) {
  return text->out_of_memory ? FAIL(error, STATUS_SYSTEM, "out of memory for text") : STATUS_OK;
}

void text_release(Text *text) {
  free(text->bytes);
  *text = (Text){0};
}
