#include "case/case_diff.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Two numbers count as equal if they differ by less than this fraction.
static const double SAME_NUMBER = 1e-12;

// Splits "key = value", leaving the value in `line`.
static Span take_key(Span *line) {
  const Span key = span_take_word(line);
  span_take_word(line);
  return key;
}

Span case_diff_value(const char *problem, const char *key) {
  for (Span rest = span_of(problem); rest.length > 0;) {
    Span line = span_take_line(&rest);
    if (span_equals(take_key(&line), key)) return line;
  }
  return span_of("");
}

void case_diff_index(const char *problem, Lookup *values) {
  for (Span rest = span_of(problem); rest.length > 0;) {
    Span line = span_take_line(&rest);
    const Span key = take_key(&line);
    lookup_add(values, (LookupEntry){key, line});
  }
}

static Span value_in(const Lookup *values, Span key) {
  const LookupEntry *entry = lookup_find(values, key);
  return entry ? entry->text : span_of("not given");
}

// Takes a number off the start of the span, which is a part of a string.
static double take_number(Span *rest) {
  char *end;
  const double number = strtod(rest->start, &end);
  *rest = span_between(end, span_end(*rest));
  return number;
}

// The texts hold the values of constant formulas, which another release may round differently.
// Whole numbers must be equal.
static bool agree_to_rounding(Span one, Span other) {
  while (one.length > 0 && other.length > 0) {
    if (isdigit((unsigned char)*one.start) && isdigit((unsigned char)*other.start)) {
      const Span before[] = {one, other};
      const double a = take_number(&one), b = take_number(&other);
      const Span of_a = span_between(before[0].start, one.start),
                 of_b = span_between(before[1].start, other.start);
      const bool is_rounded =
          memchr(of_a.start, '.', of_a.length) || memchr(of_b.start, '.', of_b.length);
      if (!spans_are_equal(of_a, of_b) && !(is_rounded && fabs(a / b - 1) <= SAME_NUMBER))
        return false;
    } else {
      if (*one.start != *other.start) return false;
      one = (Span){one.start + 1, one.length - 1};
      other = (Span){other.start + 1, other.length - 1};
    }
  }
  return one.length == other.length;
}

// The first pass is over the keys that were given before, and the second over the new ones.
void case_diff_compare(const char *before, const char *now, const char *prefix, Text *differences) {
  Lookup old_values = {0}, new_values = {0};
  case_diff_index(before, &old_values);
  case_diff_index(now, &new_values);
  differences->out_of_memory |= old_values.out_of_memory || new_values.out_of_memory;
  for (int pass = 0; pass < 2; pass++) {
    for (Span rest = span_of(pass == 0 ? before : now); rest.length > 0;) {
      Span line = span_take_line(&rest);
      const Span key = take_key(&line);
      if (strncmp(key.start, prefix, strlen(prefix)) != 0) continue;
      if (pass == 1 && lookup_find(&old_values, key)) continue;
      const Span old = value_in(&old_values, key), new = value_in(&new_values, key);
      if (!agree_to_rounding(old, new))
        text_append(differences, "  %.*s was %.*s, and is now %.*s\n", QUOTED_WHOLE(key),
                    QUOTED(old), QUOTED(new));
    }
  }
  lookup_release(&old_values);
  lookup_release(&new_values);
}

// Omits the start of statistics that have not begun, since they have changed nothing yet.
static void append_problem_so_far(const char *problem, double time, Text *text) {
  const Span start = case_diff_value(problem, STATISTICS_START);
  const bool is_to_come = start.length > 0 && strtod(start.start, NULL) >= time;
  for (Span rest = span_of(problem); rest.length > 0;) {
    const Span line = span_take_line(&rest);
    if (!is_to_come || span_end(line) != span_end(start))
      text_append(text, "%.*s\n", QUOTED_WHOLE(line));
  }
}

void case_diff_compare_until(const char *before, const char *now, double time, Text *differences) {
  Text old = {0}, new = {0};
  append_problem_so_far(before, time, &old);
  append_problem_so_far(now, time, &new);
  case_diff_compare(text_string(&old), text_string(&new), "", differences);
  differences->out_of_memory |= old.out_of_memory || new.out_of_memory;
  text_release(&old);
  text_release(&new);
}
