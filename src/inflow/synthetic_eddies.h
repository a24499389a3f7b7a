// Isotropic velocity fluctuations without divergence, by the synthetic-eddy method (Jarrin,
// Benhamadouche, Laurence & Prosser 2006; Poletto, Craft & Revell 2013). Each eddy is a swirl of
// radius sigma, at the offset sigma r from the point:
//
//   u' = C sum((1 - r^2)^2 r x a),   for r < 1, with random components of a that are 1 or -1
//
// Space is a lattice with one eddy at a random place in each of its cells, and drifts through the
// inlet. A hash of the cell gives the eddy, so u' is a pure function of position, time and seed.
#pragma once

#include "grid/grid.h"

typedef struct {
  uint64_t seed;
  double radius, factor; // sigma and C
  double spacing[AXES];  // of the lattice
  int64_t periods[AXES]; // in its cells; 0 if it does not repeat
  double drift[AXES];    // its velocity
} SyntheticEddies;

// `length` is the longitudinal integral length. It is shortened if an eddy would meet its own
// periodic image.
SyntheticEddies synthetic_eddies_of(const Grid *grid, double length, const double drift[AXES],
                                    uint64_t seed);

// Returns one component of u', whose variance is 1.
double synthetic_eddies_velocity(const SyntheticEddies *eddies, const double position[AXES],
                                 double time, int component);
