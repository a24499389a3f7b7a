#include "ini/input.h"

#include <iconv.h>

#include "base/files.h"

static const struct {
  const char *typed, *plain;
} REPLACEMENTS[] = {
    {"\r\n", "\n"},
    {"\r", "\n"},
    {"\t", " "},
    {"\ufeff", ""},
    {"\u200b", ""},
    {"\u00a0", " "},
    {"\u202f", " "},
    {"\u2009", " "},
    {"\u2212", "-"},
    {"\u2013", "-"},
    {"\u2018", "'"},
    {"\u201c", "\""},
    {"\u201d", "\""},
    {"\u2019", "'"},
    // Windows-1252 has these bytes for such characters. They match only outside a UTF-8 sequence.
    {"\xa0", " "},
    {"\x96", "-"},
    {"\x91", "'"},
    {"\x92", "'"},
    {"\x93", "\""},
    {"\x94", "\""},
};

bool input_is_utf16(const Text *raw) {
  return raw->length >= 2 &&
         (memcmp(raw->bytes, "\xff\xfe", 2) == 0 || memcmp(raw->bytes, "\xfe\xff", 2) == 0);
}

static Status from_utf16(const Text *raw, const char *path, Text *text, Error *error) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)converter == -1)
    return FAIL(error, STATUS_BAD_INPUT, "%s is UTF-16, which this system cannot convert", path);
  char *next = raw->bytes, piece[4096];
  size_t left = raw->length, room = 0;
  while (left > 0 && room < sizeof piece) {
    char *end = piece;
    room = sizeof piece;
    (void)iconv(converter, &next, &left, &end, &room); // An error stops the progress.
    text_append_bytes(text, piece, sizeof piece - room);
  }
  (void)iconv_close(converter);
  return left ? FAIL(error, STATUS_BAD_INPUT, "%s begins as UTF-16, but is not", path)
              : text_check(text, error);
}

Status input_convert_utf16(Text *text, const char *path, Error *error) {
  if (!input_is_utf16(text)) return STATUS_OK;
  Text raw = *text;
  *text = (Text){0};
  const Status status = from_utf16(&raw, path, text, error);
  text_release(&raw);
  return status;
}

static Status read_text(const char *path, Text *text, Error *error) {
  if (file_read(path, MAX_INPUT_BYTES, text, error) != STATUS_OK) return STATUS_BAD_INPUT;
  TRY(input_convert_utf16(text, path, error));
  if (strlen(text_string(text)) == text->length) return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT, "%s is not a text file: it holds zero bytes", path);
}

Status input_read(const World *world, const char *path, Text *text, Error *error) {
  TRY(ON_FIRST_RANK(world, read_text(path, text, error), error));
  return world_broadcast_text(world, text, error);
}

enum { LANDMARK_BYTES = 256 };

// Moves past a character, and returns its plain form, which is never longer.
static Span take_character(const char **typed) {
  const char *at = *typed;
  for (int n = 0; n < COUNT_OF(REPLACEMENTS); n++) {
    const char *odd = REPLACEMENTS[n].typed;
    if (*at != *odd || strncmp(at, odd, strlen(odd)) != 0) continue;
    *typed += strlen(odd);
    return span_of(REPLACEMENTS[n].plain);
  }
  *typed += max_int((int64_t)utf8_length(at), 1);
  return span_between(at, *typed);
}

Status input_add(const Input **inputs, const char *typed, Arena *arena, Error *error) {
  Input *input;
  char *plain;
  TRY_ALLOC(arena, input, 1, error);
  TRY_ALLOC(arena, plain, (int64_t)strlen(typed) + 1, error);
  *input = (Input){*inputs, arena_string(arena, typed, strlen(typed), error), {plain, 0}};
  if (!input->typed) return STATUS_SYSTEM;
  TRY_ALLOC(arena, input->landmarks, (int64_t)strlen(typed) / LANDMARK_BYTES + 1, error);
  size_t count = 0;
  for (typed = input->typed; *typed;) {
    const Landmark here = {typed, input->plain.length};
    const Span character = take_character(&typed);
    if (here.plain + character.length > count * LANDMARK_BYTES) input->landmarks[count++] = here;
    memcpy(plain + input->plain.length, character.start, character.length);
    input->plain.length += character.length;
  }
  *inputs = input;
  return STATUS_OK;
}

Span input_as_typed(const Input *inputs, Span plain) {
  for (const Input *input = inputs; input; input = input->earlier) {
    const size_t first = (uintptr_t)plain.start - (uintptr_t)input->plain.start;
    if (first >= input->plain.length) continue;
    const Landmark landmark = input->landmarks[first / LANDMARK_BYTES];
    const char *start = landmark.typed, *end = landmark.typed;
    for (size_t passed = landmark.plain; passed < first + plain.length;
         passed += take_character(&end).length)
      if (passed <= first) start = end;
    return span_between(start, end);
  }
  return plain;
}

unsigned char input_foreign_byte(Span text) {
  for (const char *at = text.start; at < span_end(text); at += utf8_length(at))
    if (utf8_length(at) == 0) return (unsigned char)*at;
  return 0;
}
