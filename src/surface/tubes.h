// Rays pass through wires, so their triangles come from their elements. Not collective.
#pragma once

#include "shapes/wire_set.h"
#include "surface/mesh.h"

// Appends an open prism for an element of a wire, with that element's area. The prisms must be the
// mesh's last points.
void tubes_add(SurfaceMesh *mesh, const Wire *wire);

// Changes the even `stress` on the tubes, per unit density, into one with the same force. Its shear
// and its pressure then have the shares that they have on a cylinder. With wall functions, the
// form drag that a slanted wire has along itself is left out, since it would dwarf all friction.
Status tubes_divide_drag(const SurfaceMesh *mesh, double viscosity, bool has_wall_functions,
                         Vertex *stress, Arena *scratch, Error *error);
