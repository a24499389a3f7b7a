#include "reader/stl.h"

#include <inttypes.h>
#include <math.h>

#include "base/files.h"
#include "base/list.h"

// A binary file has a header, a count, and for each triangle a normal, three corners and two bytes.
enum { HEADER_BYTES = 80, FIRST_RECORD = 84, RECORD_BYTES = 50, NORMAL_BYTES = 12 };

// Every rank holds all triangles, and a mesh counts their corners in 32 bits.
enum { MAX_TRIANGLES = 100000000, SNIFFED_BYTES = 1000 };
static const int64_t MAX_BYTES = INT64_C(1) << 34;

typedef LIST_OF(Triangle) Triangles;

static uint32_t little_endian(const char *bytes) {
  uint32_t word = 0;
  for (int n = 3; n >= 0; n--) word = word << 8 | (unsigned char)bytes[n];
  return word;
}

static bool is_text(const Text *contents) {
  for (size_t n = 0; n < contents->length && n < SNIFFED_BYTES; n++)
    if ((unsigned char)contents->bytes[n] < '\t') return false;
  return true;
}

static Status refuse_size(const char *path, Error *error) {
  return FAIL(error, STATUS_BAD_INPUT, "%s has more than the limit of %d triangles", path,
              MAX_TRIANGLES);
}

// `bytes` is the size of the whole file.
static Status count_binary(const Text *head, int64_t bytes, const char *path, int64_t *count,
                           Error *error) {
  const int64_t promised = *count =
      head->length < FIRST_RECORD ? 1 : little_endian(head->bytes + HEADER_BYTES);
  const int64_t held = max_int(bytes - FIRST_RECORD, 0) / RECORD_BYTES;
  if (held < promised || (held > 2 * promised + 20))
    return FAIL(error, STATUS_BAD_INPUT,
                "%s is %snot an STL file: its header promises %" PRId64 " triangles, but it has "
                "room for %" PRId64,
                path, held < promised ? "truncated, or " : "", promised, held);
  return promised > MAX_TRIANGLES ? refuse_size(path, error) : STATUS_OK;
}

static Status parse_binary(const Text *contents, const char *path, Triangles *list, Error *error) {
  int64_t promised;
  TRY(count_binary(contents, (int64_t)contents->length, path, &promised, error));

  for (int64_t n = 0; n < promised; n++) {
    const char *next = contents->bytes + FIRST_RECORD + n * RECORD_BYTES + NORMAL_BYTES;
    Triangle triangle;
    for (int number = 0; number < 3 * AXES; number++, next += sizeof(float)) {
      const uint32_t bits = little_endian(next);
      float value;
      memcpy(&value, &bits, sizeof value);
      if (!isfinite(value))
        return FAIL(error, STATUS_BAD_INPUT, "%s: a corner of triangle %" PRId64 " is not finite",
                    path, n + 1);
      triangle.corner[number / AXES][number % AXES] = value;
    }
    LIST_ADD(list, triangle);
  }
  return STATUS_OK;
}

typedef struct {
  const char *next, *end;
  int64_t line;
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

// The rest of the line is a name, unless the whole file is one line.
static void skip_name(Tokenizer *tokenizer) {
  const char *end = span_find(span_between(tokenizer->next, tokenizer->end), "\r\n");
  if (end + 2 < tokenizer->end) tokenizer->next = end;
}

static bool take_corner(Tokenizer *tokenizer, double corner[AXES]) {
  for (int axis = 0; axis < AXES; axis++) {
    const Span word = take_word(tokenizer);
    char *end;
    corner[axis] = strtod(word.start, &end);
    if (word.length == 0 || end != span_end(word) || !isfinite(corner[axis])) return false;
  }
  return true;
}

// Parses a facet, after the word `facet`.
static Status take_facet(Tokenizer *tokenizer, const char *path, Triangles *list, Error *error) {
  Triangle triangle;
  int corners = 0;
  for (Span word; !span_is_word(word = take_word(tokenizer), "endfacet") && word.length > 0;) {
    if (!span_is_word(word, "vertex")) continue;
    if (++corners > 3) break;
    if (!take_corner(tokenizer, triangle.corner[corners - 1]) && tokenizer->next < tokenizer->end)
      return FAIL(error, STATUS_BAD_INPUT, "%s:%" PRId64 ": a vertex needs three numbers", path,
                  tokenizer->line);
  }
  if (tokenizer->next == tokenizer->end) return STATUS_OK; // The caller reports truncation.
  if (corners != 3)
    return FAIL(error, STATUS_BAD_INPUT, "%s:%" PRId64 ": a facet needs three vertices", path,
                tokenizer->line);
  if (list->count == MAX_TRIANGLES) return refuse_size(path, error);
  LIST_ADD(list, triangle);
  return STATUS_OK;
}

static Status parse_text(const Text *contents, const char *path, Triangles *list, Error *error) {
  Tokenizer tokenizer = {text_string(contents), text_string(contents) + contents->length, 1};
  if (strncmp(tokenizer.next, "\ufeff", strlen("\ufeff")) == 0) tokenizer.next += strlen("\ufeff");
  if (!span_is_word(take_word(&tokenizer), "solid"))
    return FAIL(error, STATUS_BAD_INPUT, "%s is not an STL file: it is %s", path,
                contents->length ? "text, but does not begin with 'solid'" : "empty");
  skip_name(&tokenizer);
  bool is_ended = false;
  for (Span word; (word = take_word(&tokenizer)).length > 0;) {
    if (span_is_word(word, "facet")) {
      is_ended = false;
      TRY(take_facet(&tokenizer, path, list, error));
    } else if (span_is_word(word, "solid") || span_is_word(word, "endsolid")) {
      is_ended = word.length > strlen("solid");
      skip_name(&tokenizer);
    } else if (span_is_word(word, "end")) {
      is_ended = span_is_word(take_word(&tokenizer), "solid");
    }
  }
  if (is_ended) return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT,
              "%s is truncated: it stops after %" PRId64 " triangles, without 'endsolid'", path,
              list->count);
}

static Status copy_to_arena(const Triangles *list, const char *path, Triangle **triangles,
                            Arena *arena, Error *error) {
  TRY(LIST_CHECK(list, error));
  if (list->count == 0) return FAIL(error, STATUS_BAD_INPUT, "%s holds no triangles", path);
  TRY_ALLOC(arena, *triangles, list->count, error);
  memcpy(*triangles, list->items, (size_t)list->count * sizeof **triangles);
  return STATUS_OK;
}

Status stl_read(const char *path, Text *contents, Error *error) {
  int64_t bytes, count;
  TRY(file_read_head(path, SNIFFED_BYTES, contents, &bytes, error));
  if (!is_text(contents)) TRY(count_binary(contents, bytes, path, &count, error));
  text_truncate(contents, 0);
  return file_read(path, MAX_BYTES, contents, error);
}

// Many binary files begin with "solid" too, but their counts and numbers hold control bytes.
Status stl_parse(const Text *contents, const char *path, Triangle **triangles, int64_t *count,
                 Arena *arena, Error *error) {
  Triangles list = {0};
  Status status = (is_text(contents) ? parse_text : parse_binary)(contents, path, &list, error);
  if (status == STATUS_OK) status = copy_to_arena(&list, path, triangles, arena, error);
  *count = list.count;
  free(list.items);
  return status;
}
