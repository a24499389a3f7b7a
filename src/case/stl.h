// STL files, binary and text, as CAD programs write them. Their normals are not used.
#pragma once

#include "base/text.h"
#include "case/shape.h"

// The likeliest cure for a solid from a file that is not where it was meant to be.
#define STL_SCALE_HINT "For a file in millimetres, set scale = 0.001"

// A failure is bad input, or a lack of memory. `path` is only for messages.
Status stl_parse(const Text *contents, const char *path, Triangle **triangles, int64_t *count,
                 Arena *arena, Error *error);

// Gets the contents for that, unless the file's size or its header already rules it out.
Status stl_read(const char *path, Text *contents, Error *error);
