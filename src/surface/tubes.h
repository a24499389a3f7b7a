// Rays pass through wires, so their triangles come from their elements. Not collective.
#pragma once

#include "shapes/solid_set.h"
#include "surface/mesh.h"

bool surface_has_wires(const SolidSet *solid_set, int surface);

// Appends an open prism for each element of a surface's wires, with that element's area. They must
// be the mesh's last points.
void tubes_add(SurfaceMesh *mesh, const SolidSet *solid_set, int surface);
