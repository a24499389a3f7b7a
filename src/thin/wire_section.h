// Decides whether a piece of solid is a wire, and measures it. Its section with a plane of cell
// centres must be a small island in the fluid. Only rays are used, so the shape may be of any kind.
#pragma once

#include "shapes/solid_set.h"

// Wires are sought where they are modelled. In a solid that conducts they are sought to be refused,
// unless the user has turned its models off.
bool wires_are_sought(const Case *config, const Solid *solid);

// Whether the solid at a point is short along an axis. The point may lie on its surface. If so,
// moves the point to the middle of that chord, and returns the chord's length. Returns 0 if not.
double wire_centre_on_chord(SolidSet *solid_set, double point[AXES], int axis);

// `seed` is a point of a solid, in a plane of cell centres that is normal to `axis`. Returns false
// if no wire passes through it, or if the planes of other axes account for that wire.
bool wire_measure(SolidSet *solid_set, const double seed[AXES], int axis, Wire *wire);
