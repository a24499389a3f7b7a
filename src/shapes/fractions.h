// The volume fraction of a cell and the area fraction of a face that are fluid, by quadrature. The
// fractions are exact for planes and for the edges and corners of boxes.
#pragma once

#include "shapes/solid_set.h"

typedef struct {
  double fluid;           // from 0 to 1
  double centroid[AXES];  // of the fluid part, or the centre if there is none
  double inside[AXES];    // a point that is certain to be in the fluid, if there is any
  int solid, other_solid; // the last two solids that the rays met, or NO_SOLID
  bool is_slanted;        // whether a ray met a surface that is not normal to an axis
} Fraction;

// Integrates over the cell `at` if `staggered` is NO_AXIS. Otherwise it integrates over the cell's
// low face on that axis, moved along the axis by `offset`.
Fraction fraction_of(SolidSet *solid_set, const int64_t at[AXES], int staggered, double offset);

// The fraction of any box that is fluid. Its extent along a flat axis does not count.
double fraction_within(SolidSet *solid_set, Bounds bounds);

// Finds the area vector of one solid's wall in a cell. It points out of the fluid.
void wall_area_vector(SolidSet *solid_set, const int64_t at[AXES], int solid, double vector[AXES]);

// One named part's wall in a cell: its area vector, and its projected areas, in which opposite
// sides do not cancel.
typedef struct {
  int part; // of the solid's file
  double vector[AXES], projected[AXES];
} PartWall;

typedef struct {
  PartWall items[16]; // any further parts in the cell are left out
  int count;
} PartWalls;

// Gives those on one patch of a solid or, for NULL, on what its patches leave.
PartWalls part_walls_of(SolidSet *solid_set, const int64_t at[AXES], int solid,
                        const Boundary *patch);

// A linear function is `middle` at a cell's centre, and changes by `rises` along its edges. This
// returns the fraction of the cell in which it is positive, for order 3, or the cell's mean of its
// positive part, for order 4 (Scardovelli & Zaleski 2000).
double positive_moment(double middle, const double rises[AXES], int order);
