// The size and the flatness of a set of facets, and of the edges that bound it.
#pragma once

#include "shapes/trimesh.h"

typedef struct {
  Bounds bounds;
  double area;            // that the edges enclose, if they are nearly plane
  double projected[AXES]; // that they enclose, seen along each axis
  double depth;           // how far they leave a plane through three of their outermost points
} Outline;

// The edges form closed loops, in any order and direction. What two loops both enclose does not
// count, so a slit has no area.
Status outline_of_edges(Outline *outline, const TriMesh *mesh, const Edge *edges, int64_t count,
                        Error *error);

// The areas are the sums of those of the facets.
Outline outline_of_facets(const TriMesh *mesh, const Facet *facets, int64_t count);

bool outline_is_plane(const Outline *outline);

// Whether a surface of this area, within this rim, is a sheet rather than a body with a hole.
bool outline_is_of_sheet(const Outline *rim, double area);
