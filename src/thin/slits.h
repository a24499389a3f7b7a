// A gap of less than two cells between facing walls has too few faces for its parabolic profile.
// So its faces take the wall coefficient that makes plane Poiseuille flow exact, at any angle and
// offset. With the gap g and a face's mean r of max(d (g - d), 0) / 2, for the wall distance d:
//
//   lambda = (1 + lap(r)) / r
//
// This is Reynolds' lubrication theory, u = -r grad(p) / nu. One wall may be a face of the box.
#pragma once

#include "shapes/solid_set.h"

typedef struct {
  WallPlane wall;    // of a solid, with the mean normal of both walls
  double width;      // to the other wall; twice the distance to a plane of symmetry
  double open_width; // of the fluid in the box
  int axis;          // of the ray that crossed it
} Slit;

typedef struct {
  const int64_t *at;
  int axis;
  double aperture;
} SlitFace;

// A thin duct is two slits.
typedef struct {
  Slit items[AXES];
  int count;
} Slits;

// Finds the slits that a point of a face lies in, from the walls that are near it.
Slits slits_around(const SolidSet *solid_set, const SlitFace *face, const double point[AXES],
                   const WallPlanes *near);

// Whether a wall is a side of one of the slits.
bool slits_have_wall(const Slits *slits, const WallPlane *wall);

// A slit's terms in the members of WallFace with these names.
typedef struct {
  double wall_coeff, area, loss_coeff;
} SlitDrag;

SlitDrag slit_drag(SolidSet *solid_set, const SlitFace *face, const double point[AXES],
                   const Slit *slit);

// Beside a sheet, a slit has the whole of some cells, and their faces share its flow equally.
// `is_closed` tells of the face's two neighbours across the slit.
SlitDrag slit_drag_in_whole_cells(const SolidSet *solid_set, const SlitFace *face, const Slit *slit,
                                  const bool is_closed[SIDES]);
