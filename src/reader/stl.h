// Reads binary and ASCII STL files, as CAD programs write them. The stored normals are ignored.
#pragma once

#include "base/text.h"
#include "case/shape.h"

// Fails for bad input or for lack of memory. `path` is only for messages.
Status stl_parse(const Text *contents, const char *path, Triangle **triangles, int64_t *count,
                 Arena *arena, Error *error);

// Reads a file's contents for stl_parse, unless its size or its header already rules it out.
Status stl_read(const char *path, Text *contents, Error *error);
