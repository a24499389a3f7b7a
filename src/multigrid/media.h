// A scalar's medium on every level, and the solver for the equation in
// kernels/physics/scalar_system.h. As with the blockage, a coarse level follows from the one above.
#pragma once

#include "multigrid/linear.h"

typedef struct {
  const Hierarchy *hierarchy;
  Medium levels[MAX_LEVELS];
  Field weights[MAX_LEVELS]; // make up for the cells that an interpolation must not use
} Media;

// Takes the memory. Not collective, as the rest are.
void media_create(Media *media, const Hierarchy *hierarchy, const Medium *finest);

// Fills the coarse levels. The scratch fields are single, and are left as zeros.
void media_coarsen(const Media *media, const LinearFields *scratch, double diffusivity);

typedef struct {
  const Media *media;
  const LinearFields *fields;    // single, on every level, and zero beyond the box
  const Field (*velocity)[AXES]; // the same, or NULL for none
  ScalarSystem weights;          // without fields, but for the region
  int regions;                   // for media_improve
} MediaSolver;

ScalarSystem media_system(const MediaSolver *solver, int level);

// Valid as long as the solver is.
Linear media_linear(const MediaSolver *solver);

// As linear_improve, for an equation without a velocity.
bool media_improve(const MediaSolver *solver, Field unknown, Field right, double reduction);
