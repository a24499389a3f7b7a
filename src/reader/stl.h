// STL files, binary and text, as CAD programs write them. Their normals are not used.
#pragma once

#include "base/text.h"
#include "case/shape.h"

// A failure is bad input, or a lack of memory. `path` is only for messages.
Status stl_parse(const Text *contents, const char *path, Triangle **triangles, int64_t *count,
                 Arena *arena, Error *error);

// Gets the contents for that, unless the file's size or its header already rules it out.
Status stl_read(const char *path, Text *contents, Error *error);
