// The triangles of a file and the names of its parts, as a parser collects them.
#pragma once

#include "base/list.h"
#include "base/lookup.h"
#include "case/shape.h"

// Every rank holds all triangles, and a mesh counts their corners in 32 bits.
enum { MAX_TRIANGLES = 100000000 };

typedef struct {
  const char *path; // only for messages
  Arena *arena;     // for the names, and for the result
  Error *error;

  LIST_OF(Triangle) triangles;
  LIST_OF(const char *) parts;
  Lookup part_by_name;
  bool has_names; // whether any triangle has had a name
  Span name;      // of the triangles to come, as the file has it
  bool has_part;  // whether `part` is that of `name`
  int part;
} Soup;

// Names the triangles that follow. A name becomes a part with its first triangle, and may recur.
void soup_name_part(Soup *soup, Span name);

Status soup_add(Soup *soup, Triangle triangle);
Status soup_refuse_size(const char *path, Error *error);

// Copies the triangles to the arena, and gives them and the parts to the shape.
Status soup_finish(const Soup *soup, Shape *shape, Triangle **triangles);
void soup_release(Soup *soup);

// Reads a word that is a finite number and nothing else.
bool soup_read_coordinate(Span word, double *coordinate);
