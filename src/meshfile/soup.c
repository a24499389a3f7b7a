#include "meshfile/soup.h"

#include <math.h>

#include "base/text.h"

void soup_name_part(Soup *soup, Span name) {
  soup->name = span_trimmed(name);
  soup->has_part = false;
}

// Makes printable UTF-8 of any bytes. A byte that is not UTF-8 is taken for Latin-1, and a control
// character is written as \xNN, so that different names stay different.
static void append_printable(Text *text, Span name) {
  for (const char *at = name.start; at < span_end(name);) {
    const unsigned byte = (unsigned char)*at;
    const size_t length = utf8_length(at);
    const bool is_control = byte < ' ' || (byte >= 0x7f && byte < 0xa0) ||
                            (byte == 0xc2 && length && (unsigned char)at[1] < 0xa0);
    if (is_control)
      text_append(text, "\\x%02X", byte);
    else if (length == 0)
      text_append(text, "%c%c", 0xc0 | byte >> 6, 0x80 | (byte & 0x3f));
    else
      text_append_bytes(text, at, length);
    at += is_control || length == 0 ? 1 : length;
  }
}

static Status find_part(Soup *soup, const char *name) {
  const LookupEntry *known = lookup_find(&soup->part_by_name, span_of(name));
  soup->part = (int)(known ? known->number : soup->parts.count);
  if (known) return STATUS_OK;
  const char *kept = arena_string(soup->arena, name, strlen(name), soup->error);
  if (!kept) return STATUS_SYSTEM;
  LIST_ADD(&soup->parts, kept);
  lookup_add(&soup->part_by_name, (LookupEntry){.name = span_of(kept), .number = soup->part});
  TRY(LIST_CHECK(&soup->parts, soup->error));
  return lookup_check(&soup->part_by_name, soup->error);
}

static Status begin_part(Soup *soup) {
  Text name = {0};
  append_printable(&name, soup->name.length ? soup->name : span_of("unnamed"));
  Status status = text_check(&name, soup->error);
  if (status == STATUS_OK) status = find_part(soup, text_string(&name));
  text_release(&name);
  soup->has_names |= soup->name.length > 0;
  soup->has_part = true;
  return status;
}

Status soup_refuse_size(const char *path, Error *error) {
  return FAIL(error, STATUS_BAD_INPUT, "%s has more than the limit of %d triangles", path,
              MAX_TRIANGLES);
}

Status soup_add(Soup *soup, Triangle triangle) {
  if (soup->triangles.count == MAX_TRIANGLES) return soup_refuse_size(soup->path, soup->error);
  if (!soup->has_part) TRY(begin_part(soup));
  triangle.part = soup->part;
  LIST_ADD(&soup->triangles, triangle);
  return LIST_CHECK(&soup->triangles, soup->error);
}

Status soup_finish(const Soup *soup, Shape *shape, Triangle **triangles) {
  const int64_t count = soup->triangles.count;
  if (count == 0) return FAIL(soup->error, STATUS_BAD_INPUT, "%s holds no triangles", soup->path);
  TRY_ALLOC(soup->arena, *triangles, count, soup->error);
  memcpy(*triangles, soup->triangles.items, (size_t)count * sizeof **triangles);
  shape->triangles = *triangles;
  shape->triangle_count = count;
  if (!soup->has_names) return STATUS_OK;
  ShapePart *parts;
  TRY_ALLOC(soup->arena, parts, soup->parts.count, soup->error);
  for (int64_t n = 0; n < soup->parts.count; n++) parts[n].name = soup->parts.items[n];
  shape->parts.items = parts;
  shape->parts.count = (int)soup->parts.count;
  return STATUS_OK;
}

void soup_release(Soup *soup) {
  free(soup->triangles.items);
  free((void *)soup->parts.items);
  lookup_release(&soup->part_by_name);
}

bool soup_read_coordinate(Span word, double *coordinate) {
  if (word.length == 0) return false;
  char *end;
  *coordinate = strtod(word.start, &end);
  return end == span_end(word) && isfinite(*coordinate);
}
