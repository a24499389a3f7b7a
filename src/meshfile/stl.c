#include "meshfile/stl.h"

#include <inttypes.h>
#include <math.h>

// A binary file has a header, a count, and for each triangle a normal, three corners and two bytes.
enum { HEADER_BYTES = 80, FIRST_RECORD = 84, RECORD_BYTES = 50, NORMAL_BYTES = 12 };

static uint32_t little_endian(const char *bytes) {
  uint32_t word = 0;
  for (int n = 3; n >= 0; n--) word = word << 8 | (unsigned char)bytes[n];
  return word;
}

static int64_t promised_triangles(Span head) {
  return head.length < FIRST_RECORD ? 1 : little_endian(head.start + HEADER_BYTES);
}

Status stl_check_binary(Span head, int64_t bytes, const char *path, Error *error) {
  const int64_t promised = promised_triangles(head);
  const int64_t held = max_int(bytes - FIRST_RECORD, 0) / RECORD_BYTES;
  if (held < promised || (held > 2 * promised + 20))
    return FAIL(error, STATUS_BAD_INPUT,
                "%s is %snot an STL file: its header promises %" PRId64 " triangles, but it has "
                "room for %" PRId64,
                path, held < promised ? "truncated, or " : "", promised, held);
  return promised > MAX_TRIANGLES ? soup_refuse_size(path, error) : STATUS_OK;
}

Status stl_parse_binary(Span contents, Soup *soup) {
  TRY(stl_check_binary(contents, (int64_t)contents.length, soup->path, soup->error));
  for (int64_t n = 0, count = promised_triangles(contents); n < count; n++) {
    const char *next = contents.start + FIRST_RECORD + n * RECORD_BYTES + NORMAL_BYTES;
    Triangle triangle = {.part = 0};
    for (int number = 0; number < 3 * AXES; number++, next += sizeof(float)) {
      const uint32_t bits = little_endian(next);
      float value;
      memcpy(&value, &bits, sizeof value);
      if (!isfinite(value))
        return FAIL(soup->error, STATUS_BAD_INPUT,
                    "%s: a corner of triangle %" PRId64 " is not finite", soup->path, n + 1);
      triangle.corner[number / AXES][number % AXES] = value;
    }
    TRY(soup_add(soup, triangle));
  }
  return STATUS_OK;
}

typedef struct {
  const char *next, *end;
  int64_t line;
  bool is_one_line;
} Tokenizer;

static Span take_word(Tokenizer *tokenizer) {
  for (; tokenizer->next < tokenizer->end && (unsigned char)*tokenizer->next <= ' ';
       tokenizer->next++)
    tokenizer->line += *tokenizer->next == '\n';
  const char *start = tokenizer->next;
  while (tokenizer->next < tokenizer->end && (unsigned char)*tokenizer->next > ' ')
    tokenizer->next++;
  return span_between(start, tokenizer->next);
}

// A name is the rest of the line. If the whole file is one line, it ends at the next keyword.
static Span take_name(Tokenizer *tokenizer) {
  const char *start = tokenizer->next;
  if (!tokenizer->is_one_line)
    tokenizer->next = span_find(span_between(start, tokenizer->end), "\r\n");
  for (Tokenizer ahead = *tokenizer; ahead.is_one_line; *tokenizer = ahead) {
    const Span word = take_word(&ahead);
    if (word.length == 0 || span_is_word(word, "facet") || span_is_word(word, "solid") ||
        span_is_word(word, "endsolid"))
      break;
  }
  return span_between(start, tokenizer->next);
}

static bool take_corner(Tokenizer *tokenizer, double corner[AXES]) {
  for (int axis = 0; axis < AXES; axis++)
    if (!soup_read_coordinate(take_word(tokenizer), &corner[axis])) return false;
  return true;
}

// Parses a facet, after the word `facet`.
static Status take_facet(Tokenizer *tokenizer, Soup *soup) {
  Triangle triangle = {.part = 0};
  int corners = 0;
  for (Span word; !span_is_word(word = take_word(tokenizer), "endfacet") && word.length > 0;) {
    if (!span_is_word(word, "vertex")) continue;
    if (++corners > 3) break;
    if (!take_corner(tokenizer, triangle.corner[corners - 1]) && tokenizer->next < tokenizer->end)
      return FAIL(soup->error, STATUS_BAD_INPUT, "%s:%" PRId64 ": a vertex needs three numbers",
                  soup->path, tokenizer->line);
  }
  if (tokenizer->next == tokenizer->end) return STATUS_OK; // The caller reports truncation.
  if (corners != 3)
    return FAIL(soup->error, STATUS_BAD_INPUT, "%s:%" PRId64 ": a facet needs three vertices",
                soup->path, tokenizer->line);
  return soup_add(soup, triangle);
}

bool stl_is_text(Span contents) {
  return span_is_word(take_word(&(Tokenizer){contents.start, span_end(contents)}), "solid");
}

Status stl_parse_text(Span contents, Soup *soup) {
  const Span trimmed = span_trimmed(contents);
  Tokenizer tokenizer = {contents.start, span_end(contents), 1,
                         .is_one_line = span_find(trimmed, "\r\n") == span_end(trimmed)};
  bool is_ended = false;
  for (Span word; (word = take_word(&tokenizer)).length > 0;) {
    if (span_is_word(word, "facet")) {
      is_ended = false;
      TRY(take_facet(&tokenizer, soup));
    } else if (span_is_word(word, "solid") || span_is_word(word, "\ufeffsolid")) {
      is_ended = false;
      soup_name_part(soup, take_name(&tokenizer));
    } else if (span_is_word(word, "endsolid") ||
               (span_is_word(word, "end") && span_is_word(take_word(&tokenizer), "solid"))) {
      is_ended = true;
      (void)take_name(&tokenizer);
    }
  }
  if (is_ended) return STATUS_OK;
  return FAIL(soup->error, STATUS_BAD_INPUT,
              "%s is truncated: it stops after %" PRId64 " triangles, without 'endsolid'",
              soup->path, soup->triangles.count);
}
