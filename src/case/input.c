#include "case/input.h"

#include <iconv.h>

#include "base/files.h"

static const struct {
  const char *typed, *plain;
} REPLACEMENTS[] = {
    {"\r\n", "\n"},  {"\r", "\n"},     {"\t", " "},      {"\ufeff", ""},  {"\u200b", ""},
    {"\u00a0", " "}, {"\u202f", " "},  {"\u2009", " "},  {"\u2212", "-"}, {"\u2013", "-"},
    {"\u2018", "'"}, {"\u201c", "\""}, {"\u201d", "\""}, {"\u2019", "'"},
};

static bool is_utf16(const Text *raw) {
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
    (void)iconv(converter, &next, &left, &end, &room); // A fault shows as a lack of progress.
    text_append_bytes(text, piece, sizeof piece - room);
  }
  (void)iconv_close(converter);
  return left ? FAIL(error, STATUS_BAD_INPUT, "%s begins as UTF-16, but is not", path)
              : text_check(text, error);
}

static Status make_plain(const Text *utf8, const char *path, Text *text, Error *error) {
  const char *at = text_string(utf8);
  if (strlen(at) != utf8->length)
    return FAIL(error, STATUS_BAD_INPUT, "%s is not a text file: it holds zero bytes", path);
  while (*at) {
    const char *plain = NULL;
    size_t length = 1;
    for (int n = 0; n < COUNT_OF(REPLACEMENTS) && !plain; n++) {
      const char *typed = REPLACEMENTS[n].typed;
      if (*at != *typed || strncmp(at, typed, strlen(typed)) != 0) continue;
      plain = REPLACEMENTS[n].plain;
      length = strlen(typed);
    }
    text_append_bytes(text, plain ? plain : at, plain ? strlen(plain) : 1);
    at += length;
  }
  return text_check(text, error);
}

Status input_normalise(const Text *raw, const char *path, Text *text, Error *error) {
  if (!is_utf16(raw)) return make_plain(raw, path, text, error);
  Text utf8 = {0};
  Status status = from_utf16(raw, path, &utf8, error);
  if (status == STATUS_OK) status = make_plain(&utf8, path, text, error);
  text_release(&utf8);
  return status;
}

Status input_read(const World *world, const char *path, Text *text, Error *error) {
  Status status = STATUS_OK;
  if (world->rank == 0) {
    Text raw = {0};
    status = file_read(path, MAX_INPUT_BYTES, &raw, error) == STATUS_OK
                 ? input_normalise(&raw, path, text, error)
                 : STATUS_BAD_INPUT;
    text_release(&raw);
  }
  TRY(world_agree(world, status, error));
  return world_broadcast_text(world, text, error);
}
