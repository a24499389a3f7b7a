#include "base/span.h"

#include <ctype.h>
#include <strings.h>

#include "base/portable.h"

enum { LONGEST_COMPARED = 48 };

static bool is_space(char character) { return isspace((unsigned char)character); }

Span span_of(const char *string) { return (Span){string, strlen(string)}; }
Span span_between(const char *start, const char *end) {
  return (Span){start, (size_t)(end - start)};
}
const char *span_end(Span span) { return span.start + span.length; }

Span span_trimmed(Span span) {
  while (span.length && is_space(span.start[0])) span = (Span){span.start + 1, span.length - 1};
  while (span.length && is_space(span.start[span.length - 1])) span.length--;
  return span;
}

const char *span_find(Span span, const char *characters) {
  const char *at = span.start;
  while (at < span_end(span) && !strchr(characters, *at)) at++;
  return at;
}

Span span_take_until(Span *rest, const char *separators) {
  const Span taken = span_between(rest->start, span_find(*rest, separators));
  *rest = span_between(span_end(taken) + (taken.length < rest->length), span_end(*rest));
  return taken;
}

Span span_take_line(Span *rest) { return span_take_until(rest, "\n"); }

Span span_take_word(Span *rest) {
  *rest = span_trimmed(*rest);
  const Span word = span_between(rest->start, span_find(*rest, " \t\n"));
  *rest = span_trimmed(span_between(span_end(word), span_end(*rest)));
  return word;
}

bool spans_are_equal(Span one, Span other) {
  return one.length == other.length && strncmp(one.start, other.start, one.length) == 0;
}

bool span_equals(Span span, const char *string) { return spans_are_equal(span, span_of(string)); }

bool span_is_word(Span span, const char *word) {
  return strlen(word) == span.length && strncasecmp(span.start, word, span.length) == 0;
}

static bool same_letter(char a, char b) {
  return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// The restricted Damerau-Levenshtein distance, ignoring case: insertions, deletions, substitutions
// and swaps of neighbours count one each.
static int edit_distance(Span a, Span b) {
  int table[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
  for (size_t i = 0; i <= a.length; i++) {
    for (size_t j = 0; j <= b.length; j++) {
      int64_t least = (int64_t)(i + j);
      if (i > 0 && j > 0)
        least = min_int(min_int(table[i - 1][j], table[i][j - 1]) + 1,
                        table[i - 1][j - 1] + !same_letter(a.start[i - 1], b.start[j - 1]));
      if (i > 1 && j > 1 && same_letter(a.start[i - 1], b.start[j - 2]) &&
          same_letter(a.start[i - 2], b.start[j - 1]))
        least = min_int(least, table[i - 2][j - 2] + 1);
      table[i][j] = (int)least;
    }
  }
  return table[a.length][b.length];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
  const Span typed = suggestion->typed, offered = span_of(candidate);
  if (typed.length > LONGEST_COMPARED || offered.length > LONGEST_COMPARED) return;
  const int distance = edit_distance(typed, offered);
  const bool is_near = distance <= max_int((int64_t)typed.length, (int64_t)offered.length) / 2;
  if (!is_near || (suggestion->best && distance >= suggestion->distance)) return;
  suggestion->best = candidate;
  suggestion->distance = distance;
}

size_t utf8_length(const char *string) {
  const unsigned char *bytes = (const unsigned char *)string, lead = bytes[0];
  const size_t length = lead < 0x80   ? 1
                        : lead < 0xc2 ? 0
                        : lead < 0xe0 ? 2
                        : lead < 0xf0 ? 3
                        : lead < 0xf5 ? 4
                                      : 0;
  for (size_t n = 1; n < length; n++) {
    const int least = n == 1 && lead == 0xe0 ? 0xa0 : n == 1 && lead == 0xf0 ? 0x90 : 0x80;
    const int most = n == 1 && lead == 0xed ? 0x9f : n == 1 && lead == 0xf4 ? 0x8f : 0xbf;
    if (bytes[n] < least || bytes[n] > most) return 0;
  }
  return length;
}
