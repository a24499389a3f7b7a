// Block correction (Settari & Aziz 1973) of the velocity along a periodic axis.
//
// SIMPLEC is damped in proportion to the speed, but only viscosity acts on an error that is the
// same all along the flow. In a nearly parallel flow such an error would last for about as many
// steps as the cell Peclet number. So each line of faces along the axis gets one correction du,
// which has no divergence. It solves the mean < > of the momentum equation over that line, in which
// the pressure and the convection along the line cancel:
//
//   (1 / tau + nu <drag>) du - div((nu + <|v|> h / 2) grad(du)) = <r> + dg
//
// The velocity v across the line enters as the numerical diffusion of upwind differences, which
// keeps du small where the flow is far from parallel. A line that a solid closes is not corrected.
// The change dg of the driving acceleration holds the mean velocity, if that is given.
// The velocity along a flat axis has the same slow error, and is corrected on the same lines.
#pragma once

#include "fas/simplec.h"

enum { ACROSS = AXES - 1 };

// Every rank has all lines, and solves for them alike.
typedef struct {
  int axis, across[ACROSS];
  Box box; // with one cell for each line
  int64_t count;
  int64_t *below[ACROSS];    // the neighbours of each line
  int64_t *sums;             // of a mean, in fixed point
  float *layer;              // one layer of the rank's cells
  double *area, *closed;     // of each line: its cross-section, and the share of closed faces
  double *diagonal;          // the matrix, times the area
  double *links[ACROSS];     // to the line below
  double *change, *response; // du for dg = 0, and what dg = 1 adds
  double *residual, *direction, *product; // of conjugate gradients
} BlockCorrection;

// Takes the memory. Not collective.
Status block_correction_create(BlockCorrection *block, Flow *flow, int axis, Storage *storage,
                               Error *error);

// Corrects the finest level's velocity and the driving acceleration. Collective.
void block_correction_apply(const BlockCorrection *block, Simplec *finest);
