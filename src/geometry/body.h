// The shape of one solid, without its images and before it is inverted.
#pragma once

#include "geometry/mesh_lines.h"

typedef struct {
  const Solid *solid;
  Bounds bounds; // infinite where they are not known
  Mesh mesh;     // of an STL file
  MeshLines lines;
} Body;

// Call body_release afterwards, whatever the status.
Status body_create(Body *body, const Solid *solid, Arena *arena, Error *error);
void body_release(Body *body);

// Adds at least the hits up to the segment's end, for the shape moved by `shift`.
Status body_hit(const Body *body, const Grid *grid, Segment segment, const double shift[AXES],
                Hits *hits, Error *error);
