// The rims of a mesh's holes, and the facets that close them.
#pragma once

#include "shapes/outline.h"
#include "shapes/placement.h"

// A connected set of open edges.
typedef struct {
  const Edge *edges;
  int64_t count, shell;
  double centre[AXES];
  Outline outline;
  bool is_mated; // with a rim of another shell, as where two faces of a body were meshed apart
} Rim;

typedef struct {
  Edges edges;
  LIST_OF(Rim) list; // sorted by shell
} Rims;

// The facets must know their shells. Call rims_release afterwards, whatever the status.
Status rims_find(Rims *rims, const TriMesh *mesh, Error *error);
void rims_release(Rims *rims);

// Whether the rim, or the cap that it would get, has a point inside the box.
bool rim_meets_box(const TriMesh *mesh, const Rim *rim, const Placement *placement);
bool rim_cap_meets_box(const TriMesh *mesh, const Rim *rim, const Placement *placement);

// After the next two, call trimesh_finish.

// Closes the rim with a fan of facets from its centre, and adds it to the mesh's holes unless it is
// meant to be open.
void rim_add_cap(TriMesh *mesh, const Rim *rim, const Placement *placement);

// Closes the rim with a prism that reaches beyond a face of the box, and beyond `bounds`.
void rim_add_skirt(TriMesh *mesh, const Rim *rim, const Placement *placement, int face,
                   const Bounds *bounds);
