// Parses the polygons of a Wavefront OBJ file. Each group is a part, and so is what an object has
// outside its groups. Normals, textures, materials, points and lines are ignored.
#pragma once

#include "meshfile/soup.h"

// Whether a text has a line that begins as a vertex of an OBJ file does.
bool obj_is_text(Span contents);
Status obj_parse(Span contents, Soup *soup);
