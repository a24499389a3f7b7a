// A triangulated surface, made from a triangle soup: vertices are merged, and duplicate facets
// dropped. The result does not depend on the triangles' order or winding. shapes/open_shells.h then
// closes it.
#pragma once

#include "case/shape.h"
#include "shapes/ray.h"

typedef struct {
  double at[AXES];
} Vertex;

typedef enum { FACET_SURFACE, FACET_CAP, FACET_SHEET } FacetKind;

typedef struct {
  int64_t corner[3];              // vertex indices, in rising order
  int64_t shell;                  // the lowest vertex index of its connected component
  int part;                       // as in Triangle; a cap has that of a facet at its rim
  bool is_turned;                 // whether sorting the corners reversed their winding
  bool is_repeated, is_two_sided; // whether the file has it twice with one winding, or with both
  uint8_t kind;                   // a FacetKind
} Facet;

typedef struct {
  int64_t ends[2];    // in rising order
  int part;           // of its facet
  int64_t shell, rim; // likewise; and the lowest vertex of its rim, once that is known
} Edge;

typedef LIST_OF(Edge) Edges;

typedef struct {
  double centre[AXES];
  int64_t edges;
} Hole;

// Once it is closed, each edge belongs to an even number of facets, or to a sheet.
typedef struct {
  LIST_OF(Vertex) vertices;
  LIST_OF(Facet) facets; // sorted by shell
  LIST_OF(Hole) holes;   // the holes that were capped, by falling number of edges
  Bounds bounds;
  bool is_open; // whether it has had open edges
} TriMesh;

// Call trimesh_release afterwards, whatever the status.
Status trimesh_create(TriMesh *mesh, const Triangle *triangles, int64_t count, Error *error);
void trimesh_release(TriMesh *mesh);

// Sorts the corners and the facets anew, and drops those that are degenerate or duplicate.
void trimesh_tidy(TriMesh *mesh);

// Sets each facet's shell, and sorts them by it.
Status trimesh_find_shells(TriMesh *mesh, Error *error);

// Call it after vertices, holes and facets with their shells have been added.
Status trimesh_finish(TriMesh *mesh, Error *error);

// Finds the edges that belong to an odd number of facets.
Status trimesh_open_edges(const TriMesh *mesh, Edges *edges, Error *error);

// Counts the facets of the shell that begins with this facet.
int64_t trimesh_shell_size(const TriMesh *mesh, int64_t first);

Bounds trimesh_bounds(const TriMesh *mesh, const Facet *facets, int64_t count);

INLINE const double *trimesh_corner(const TriMesh *mesh, const Facet *facet, int corner) {
  return mesh->vertices.items[facet->corner[corner]].at;
}

void trimesh_facet_centre(const TriMesh *mesh, const Facet *facet, double centre[AXES]);

// Twice the area vector, to either side.
INLINE void trimesh_facet_normal(const TriMesh *mesh, const Facet *facet, double normal[AXES]) {
  triangle_normal(trimesh_corner(mesh, facet, 0), trimesh_corner(mesh, facet, 1),
                  trimesh_corner(mesh, facet, 2), normal);
}
