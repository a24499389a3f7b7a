// What an automatic grid is made for: the bounds of the solids, and the stream that passes them.
#pragma once

#include "autogrid/extents.h"
#include "autogrid/main_stream.h"

typedef struct {
  Case *config;
  Bounds given;    // the faces of the box that the case gives; the others are infinite
  Bounds *solids;  // of each solid
  Bounds vessel;   // of all inverted solids, within `given`; empty if there are none
  Bounds bodies;   // likewise, of the other solids that `around` names, or else of all others
  Bounds ground;   // likewise, of the sheets that `fill` makes solid towards a face
  int ground_face; // that face
  MainStream stream;
} Scene;

Status scene_create(Scene *scene, Case *config, Arena *arena, Error *error);

// Whether [grid] around lists the solid or the boundary of this name.
bool scene_is_around(const Scene *scene, const char *name);

// The last section that names a whole face of the box, or NULL.
const Boundary *scene_face_owner(const Scene *scene, int axis, int side);

bool scene_face_is_wall(const Scene *scene, int axis, int side);
