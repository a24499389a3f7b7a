// How much of a cell, or of one of its faces, is fluid. The integrals are exact for planes and for
// the edges and corners of boxes.
#pragma once

#include "shapes/solid_set.h"

typedef struct {
  double fluid;           // from 0 to 1
  double centroid[AXES];  // of the fluid, or else the middle
  double inside[AXES];    // a point that is sure to be in the fluid, if there is any
  int solid, other_solid; // the last two that were met, or NO_SOLID
  bool is_slanted;        // whether a surface was met that is not normal to an axis
} Fraction;

// Of the cell or, with `staggered` an axis, of its low face moved along that axis by `offset`.
Fraction fraction_of(SolidSet *solid_set, const int64_t at[AXES], int staggered, double offset);

// The area of one solid's wall in a cell, as a vector out of the fluid.
void wall_area_vector(SolidSet *solid_set, const int64_t at[AXES], int solid, double vector[AXES]);
