#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_describe(Error *error, const char *format, ...) {
  Error described; // The arguments may quote the message that this one replaces.
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(described.message, sizeof described.message, format, arguments);
  va_end(arguments);
  if (length >= ERROR_CAPACITY) memcpy(described.message + ERROR_CAPACITY - 4, "...", 4);
  *error = described;
}
