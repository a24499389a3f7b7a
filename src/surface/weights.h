// How much a sample and a point of a surface act on each other.
#pragma once

#include "surface/bins.h"
#include "surface/mesh.h"
#include "surface/samples.h"

// The radii of the weights, in cells. The terms of a sum vary from cell to cell with the wall's
// position, and need the larger one.
#define FIT_RADIUS 1.7
#define SPREAD_RADIUS 3.0

#define OPPOSED_COSINE (-0.3)

INLINE double squared_distance(const Spot *one, const Spot *other) {
  const double x = one->place.at[0] - other->place.at[0], y = one->place.at[1] - other->place.at[1],
               z = one->place.at[2] - other->place.at[2];
  return x * x + y * y + z * z;
}

// (1 - d^2 / R^2)^3
INLINE double bump(double squared, double radius) {
  const double rest = 1 - squared * (1 / (radius * radius));
  return rest > 0 ? rest * rest * rest : 0;
}

INLINE bool is_on_wire(const Spot *spot) { return dot(spot->normal.at, spot->normal.at) == 0; }

// Faces that meet at a right angle share almost nothing, and opposite faces nothing to speak of.
INLINE double facing_of_walls(double cosine) {
  return cosine > 0.1 ? cosine * cosine * cosine : cosine > OPPOSED_COSINE ? 1e-3 : 1e-18;
}

// A wire gets the same amount per area all round, and shares nothing with a wall.
INLINE double facing(const Spot *one, const Spot *other) {
  const double cosine = dot(one->normal.at, other->normal.at);
  if (cosine == 0 && (is_on_wire(one) || is_on_wire(other)))
    return is_on_wire(one) == is_on_wire(other) ? 1 : 1e-18;
  return facing_of_walls(cosine);
}

// A faint, wide weight reaches the points whose own cells are closed.
INLINE double fit_weight(const SurfaceMesh *mesh, const WallSamples *cells, const Spot *foot,
                         const Spot *point) {
  const double squared = squared_distance(foot, point);
  if (squared >= BIN_CELLS * BIN_CELLS) return 0;
  return (bump(squared, FIT_RADIUS) + 1e-3 * bump(squared, BIN_CELLS)) * facing(foot, point) *
         (cells->items[foot->index].area + 1e-9 * mesh->areas[point->index]);
}

// The distance of a spot from a point's tangent plane, in the case's units.
INLINE double height_above(const Spot *spot, Vertex widths, const Spot *point) {
  Vertex gap = minus(spot->place, point->place);
  for (int axis = 0; axis < AXES; axis++) gap.at[axis] *= widths.at[axis];
  return inner(gap, point->normal);
}
