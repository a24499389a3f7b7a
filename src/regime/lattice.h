// Coarse lattices of rays, and the chords into which solids cut each ray.
#pragma once

#include "shapes/solid_set.h"

// Thins a grid to at most `most` cells along each axis, or eight times as many in a 2D case. The
// lattice is fine where the grid is.
Status lattice_create(Grid *lattice, const Grid *grid, int64_t most, Arena *arena, Error *error);

// Casts a ray along an axis through the whole box.
const Trace *lattice_trace(SolidSet *solid_set, const double point[AXES], int axis);

// The stretch of a ray between two surfaces or faces of the box. A trace has one more chord than
// crossings.
typedef struct {
  double ends[SIDES];
  const Crossing *crossings[SIDES]; // NULL on a face of the box
  int solid;                        // or NO_SOLID for fluid
} Chord;

Chord chord_of(const Trace *trace, const GridAxis *along, int64_t number);

INLINE double chord_length(const Chord *chord) {
  return chord->ends[SIDE_HIGH] - chord->ends[SIDE_LOW];
}

// The patch of a face of the box that lies opposite a point, or NULL on a periodic axis.
const Boundary *patch_opposite(const Case *config, int axis, int side, const double point[AXES]);

// A ray along `axis` that stands for a strip of unit width in a plane crosses this length of the
// solid's outline in that plane. Summed over the plane's two axes, it gives the whole outline.
double outline_per_width(const Crossing *crossing, int axis, int plane_normal);
