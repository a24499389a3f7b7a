// Block correction (Settari & Aziz 1973) of the velocity along a periodic axis.
//
// Under-relaxation damps SIMPLEC in proportion to the speed, but only viscosity acts on an error
// that is constant along the flow. In a nearly parallel flow such an error would last for about as
// many steps as the cell Peclet number. So each line of faces along the axis gets one correction
// du, which has no divergence. It solves the mean < > of the momentum equation over that line, in
// which the pressure gradient and the convection along the line cancel:
//
//   (1 / tau + nu <wall_coeff>) du - div((nu + <|v|> h / 2) grad(du)) = <r> + dg
//
// The velocity v across the line enters as the numerical diffusion of upwind differences, which
// keeps du small where the flow is far from parallel. A line that a solid blocks is not corrected.
// The change dg of the driving acceleration holds the bulk velocity, if the case prescribes one.
// The velocity along a flat axis has the same slow error, and is corrected on the same lines.
#pragma once

#include "fas/simplec.h"

enum { ACROSS = AXES - 1 };

// Every rank holds all lines, and solves the same system on the host.
typedef struct {
  int axis, across[ACROSS];
  Box box;                // has one cell for each line
  int64_t count;          // of lines
  int64_t *below[ACROSS]; // each line's lower neighbours
  int64_t *sums;          // of a line mean, in fixed point
  float *layer;           // a host copy of one layer of the rank's cells
  double *area;           // each line's cross-section
  double *closed;         // the fraction of each line's faces that solids close
  double *diagonal;       // the matrix's diagonal; the equation is multiplied by the area
  double *a_nb[ACROSS];   // the coefficient between each line and the one below it
  double *change;         // du for dg = 0
  double *response;       // what dg = 1 adds to du
  double *residual, *direction, *product; // of conjugate gradients
} BlockCorrection;

// Takes the memory. Not collective.
Status block_correction_create(BlockCorrection *block, const Level *level, int axis, Arena *arena,
                               Error *error);

// Corrects the finest level's velocity and the driving acceleration. Collective.
void block_correction_apply(BlockCorrection *block, Simplec *finest);
