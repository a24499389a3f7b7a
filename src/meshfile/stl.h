// Parses binary and text STL files, as CAD programs write them. The stored normals are ignored.
// Each `solid NAME` of a text file is a part.
#pragma once

#include "meshfile/soup.h"

// Fails if a binary file of this size, which begins with `head`, cannot be an STL file.
Status stl_check_binary(Span head, int64_t bytes, const char *path, Error *error);

Status stl_parse_binary(Span contents, Soup *soup);

// Whether a text begins as an STL file does.
bool stl_is_text(Span contents);
Status stl_parse_text(Span contents, Soup *soup);
