// String views, and spelling suggestions for mistyped words.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  const char *start;
  size_t length;
} Span;

// For "%.*s". A message quotes no more than the beginning of a long span.
enum { QUOTED_BYTES = 60 };
#define QUOTED(span)                                                                               \
  (int)((span).length < QUOTED_BYTES ? (span).length : QUOTED_BYTES), (span).start
#define QUOTED_WHOLE(span) (int)(span).length, (span).start

Span span_of(const char *string);
Span span_between(const char *start, const char *end);
Span span_trimmed(Span span);
const char *span_end(Span span);

// Returns the first occurrence of any of the characters, or the span's end.
const char *span_find(Span span, const char *characters);

// Takes what precedes the first of the separators off `rest`, and drops the separator.
Span span_take_until(Span *rest, const char *separators);

// Takes the first line, or the first word, off `rest`.
Span span_take_line(Span *rest);
Span span_take_word(Span *rest);

bool spans_are_equal(Span one, Span other);
bool span_equals(Span span, const char *string);
bool span_is_word(Span span, const char *word); // in any letter case

// After every candidate has been offered, `best` is the nearest by edit distance, or NULL if none
// is near.
typedef struct {
  Span typed;
  const char *best;
  int distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);

// The length in bytes of the UTF-8 character that a string begins with, or 0 if it is malformed.
size_t utf8_length(const char *string);
