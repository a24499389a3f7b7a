// A gap of less than two cells between walls that move differently. Its faces have one friction for
// both walls, so it must draw the fluid to their mean velocity U, as in Reynolds' equation for the
// flow q through the gap g:
//
//   q = U g - g^3 grad(p) / (12 nu)
//
// Where the walls touch, q is 0 and the pressure has no bound. The force on each wall is then
// infinite too (Taylor 1962), and a grid would give whatever its last sliver of a cell makes of it.
// So in such a wedge the walls' motion fades as the cube of the gap, from two cells down. The
// pressure's gradient then vanishes at the apex, and the outer flow does not feel the change.
#pragma once

#include "shapes/solid_set.h"

typedef struct {
  const Surface *walls[SIDES]; // both NULL if there is no such gap
  double cells, width;         // the width in cells, and as a length
  double fade;                 // the factor on the walls' motion, which is 1 but in a wedge
} MovingGap;

// Finds the gap that a point of the fluid lies in. Not collective.
MovingGap moving_gap_at(SolidSet *solid_set, const double point[AXES]);

INLINE bool is_moving_wall(const Surface *surface) {
  return surface && surface->moves && surface_is_wall(surface);
}

// Whether two surfaces have the same formulas of velocity. NULL stands for one at rest.
bool walls_move_alike(const Surface *one, const Surface *other);
