// A growable string. A zeroed Text is empty and valid. A failed allocation is recorded, so a series
// of appends needs only one text_check at its end.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/status.h"

typedef struct {
  char *bytes;
  size_t length, capacity;
  bool out_of_memory;
} Text;

void text_append(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_append_list(Text *text, const char *format, va_list arguments);
void text_append_bytes(Text *text, const char *bytes, size_t count);

// Appends the shortest of 15, 16 or 17 digits that reads back as exactly `value`, or nothing
// if the value is ABSENT.
void text_append_number(Text *text, double value);

// The contents, never NULL; valid until the next change.
const char *text_string(const Text *text);

// Puts a string before the byte at `place`.
void text_insert(Text *text, size_t place, const char *string);

// Keeps the first `length` bytes.
void text_truncate(Text *text, size_t length);

Status text_check(const Text *text, Error *error);
void text_release(Text *text);
