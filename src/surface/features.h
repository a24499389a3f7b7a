// The points of a surface between its crossings with a lattice's edges: on a sharp edge, at a
// corner, on the rim of a sheet, or on a tight curve. They follow from the crossings' normals
// (Kobbelt et al. 2001). Nothing here is collective.
#pragma once

#include "surface/lattice.h"

typedef enum { BEND_NONE, BEND_SMOOTH, BEND_SHARP } BendKind;

typedef struct {
  BendKind kind;
  Vertex point;
} Bend;

// Finds where the surface bends between two crossings on the cube's face that is normal to `axis`.
// Two solids or patches always meet sharply.
Bend bend_between(SolidSet *solid_set, Bounds cube, int axis, const EdgeCrossing *one,
                  const EdgeCrossing *other);

// Finds a point of the surface inside a loop of `count` crossings, and of the bends between them.
Vertex middle_of_loop(Bounds cube, const EdgeCrossing *crossings, const Bend *bends, int count);
