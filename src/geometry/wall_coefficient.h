// The no-slip condition at an immersed wall, as an implicit term in the viscous operator:
//
//   nu lap(u)  ->  nu lap(u) + nu lambda (u_wall - u),    lambda = lap(r) / r
//
// A face stores the mean velocity over its whole area, solid included. Where the profile is linear,
// u - u_wall is therefore proportional to the ramp r: the face's mean of max(d, 0), with d the
// signed distance from the wall. With the discrete Laplacian in lambda, the viscous term is exact
// for this profile at any angle and offset of the wall. The ramp is convex, so lambda >= 0.
//
// The term has the form of a volume penalisation, but this coefficient is our own and follows no
// publication.
#pragma once

#include "geometry/cut_cells.h"

// Returns lambda for one plane wall, at a face that is not closed.
double wall_coefficient(const CutCells *cut_cells, const WallFace *face, const WallPlane *wall);

// Returns the part of the Laplacian's coefficient to a no-slip face of the box that a solid covers.
double wall_covered_coeff(const CutCells *cut_cells, const WallFace *face, int axis, int side);

// In the cut-cell form of kernels/viscous/momentum.h, a face holds the fluid's velocity at the mean
// wall distance d of its open part, and is coupled to its open neighbours alone. A linear profile
// is then exact if the wall's area per unit volume is the discrete Laplacian of d.
typedef struct {
  double area, distance;
} WallContact;

WallContact wall_contact(const CutCells *cut_cells, const WallFace *face, const WallPlane *wall);

// Among an image's steps, a face may have closed neighbours on both sides, or one that no ray
// meets, and wall_contact would give it too little drag. If the face is fully open, and each
// neighbour is either that or closed, it takes the laminar form's drag instead: its lambda, plus
// the Laplacian's coefficients to the closed neighbours.
bool wall_is_stepped(const CutCells *cut_cells, const WallFace *face);

// Adds those neighbours to the face's area, and returns the sum of their coefficients.
double wall_add_steps(const CutCells *cut_cells, WallFace *face);
