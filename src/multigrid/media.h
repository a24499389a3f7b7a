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

// A medium whose coarse faces also conduct by the flow that crosses them both ways.
typedef struct {
  Media media;
  Field gross[MAX_LEVELS][AXES], conductance[MAX_LEVELS][AXES];
} StirredMedia;

// Takes the memory. Not collective.
void media_create_stirred(StirredMedia *stirred, const Hierarchy *hierarchy);

// Makes it a copy of `media` that is stirred on the levels below `top`. The velocity is single, and
// so is `scratch`, which is of that level.
void media_stir(StirredMedia *stirred, const Media *media, const Field (*velocity)[AXES], int top,
                Field scratch, double diffusivity);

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

// The largest magnitude of the solution, after one cycle, of an equation without a velocity. Its
// right side is that of the finest level's fields.
double media_largest_response(const MediaSolver *solver);

// As linear_improve, for an equation without a velocity.
bool media_improve(const MediaSolver *solver, Field unknown, Field right, double reduction);
