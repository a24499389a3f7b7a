// Decides which closed shells of a mesh are cavities in the others, and sets the caster's weights.
//
// In an ordinary solid, shells that overlap are one body, and a shell wholly inside another is a
// cavity. In an inverted solid the cavities are the bodies in the flow. A body may also touch the
// wall of its vessel or pass through it, and it stays solid whatever vessels overlap it.
#pragma once

#include "shapes/placement.h"
#include "shapes/trimesh_rays.h"

// Fails for bad input if it cannot tell a body from more of the fluid. Appends to `notes` a line
// for each choice that the user should know of.
Status nesting_find(TriMeshRays *caster, const Shape *shape, const Placement *placement,
                    Text *notes, Error *error);
