// Reads a file of triangles: STL or OBJ, plain or gzipped. Its contents tell which it is.
#pragma once

#include "base/text.h"
#include "case/shape.h"

// Reads a file's contents, unpacked and with UTF-16 turned into UTF-8, unless its size or its
// beginning already rules it out.
Status mesh_file_read(const char *path, Text *contents, Error *error);

// Sets the triangles and the parts of the shape, whose `file` is only for messages. The caller may
// change the triangles through `triangles`. Fails for bad input or for lack of memory.
Status mesh_file_parse(const Text *contents, Shape *shape, Triangle **triangles, Arena *arena,
                       Error *error);
