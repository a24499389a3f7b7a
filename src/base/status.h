// Error handling: a function that can fail returns a Status, and leaves the cause in an Error.
#pragma once

// The values are the program's exit statuses.
typedef enum {
  STATUS_OK = 0,
  STATUS_SYSTEM = 1,
  STATUS_BAD_INPUT = 2,
  STATUS_DIVERGED = 3,
  STATUS_NOT_CONVERGED = 4,
} Status;

enum { ERROR_CAPACITY = 8192 };

typedef struct {
  char message[ERROR_CAPACITY];
} Error;

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

void error_describe(Error *error, const char *format, ...) PRINTF_LIKE(2);

// Describes the failure and has the value `status`: `return FAIL(error, STATUS_SYSTEM, ...)`.
#define FAIL(error, status, ...) (error_describe((error), __VA_ARGS__), (status))

// Returns from the calling function if `call` fails.
#define TRY(call)                                                                                  \
  do {                                                                                             \
    const Status tried_ = (call);                                                                  \
    if (tried_ != STATUS_OK) return tried_;                                                        \
  } while (0)
