#include "conduction/gradients.h"

enum { NEIGHBOURS = 27 };

// Across a thin part no neighbour gives a gradient. Tikhonov's regularisation makes it zero there.
// It is iterated, so that it hardly biases the other directions.
static const double REGULARISATION = 0.03;
enum { ITERATIONS = 3 };

// Limits on the sums of the neighbours' positive weights, and of all their magnitudes. With the
// first below 1/2, a cell's own value outweighs all others in its shifted value. Otherwise the
// equations can be indefinite, as in a thin curved wall, whose gradient across comes from its
// curvature alone.
static const double MOST_POSITIVE_WEIGHT = 0.45, MOST_GROSS_WEIGHT = 3;

typedef struct {
  int count;
  Index3 cells[NEIGHBOURS];       // the first is the cell itself
  double steps[NEIGHBOURS][AXES]; // to each one's value, in the cell's widths
  double matrix[AXES][AXES];      // sum(step step^T / |step|^2), regularised
} Stencil;

static bool is_new_neighbour(const Stencil *stencil, Index3 cell) {
  for (int axis = 0; axis < AXES; axis++)
    if (llabs(cell.at[axis] - stencil->cells[0].at[axis]) > 1) return false;
  for (int n = 0; n < stencil->count; n++)
    if (memcmp(&stencil->cells[n], &cell, sizeof cell) == 0) return false;
  return true;
}

static void find_neighbours(Stencil *stencil, const CutCells *cut_cells,
                            const MediumCells *medium) {
  const Field material = medium->material;
  for (int n = 0; n < stencil->count; n++) {
    for (int face = 0; face < AXES * SIDES; face++) {
      const int axis = face / SIDES, side = face % SIDES;
      const int64_t *from = stencil->cells[n].at;
      const Index3 next = index_beside(from, axis, outward(side));
      const GridAxis *along = &cut_cells->config->grid.axis[axis];
      if (axis_is_flat(along) || axis_width(along, next.at[axis]) == 0 ||
          !is_new_neighbour(stencil, next) ||
          *cut_cells_entry(cut_cells, medium->openings[axis], index_beside(from, axis, side).at) ==
              0)
        continue;
      if (!material.data || *cut_cells_entry(cut_cells, material, next.at) ==
                                *cut_cells_entry(cut_cells, material, from))
        stencil->cells[stencil->count++] = next;
    }
  }
}

static void find_steps(Stencil *stencil, const CutCells *cut_cells, const MediumCells *medium) {
  const int64_t *at = stencil->cells[0].at;
  for (int axis = 0; axis < AXES; axis++) stencil->matrix[axis][axis] = REGULARISATION;
  for (int n = 1; n < stencil->count; n++) {
    double *step = stencil->steps[n];
    for (int axis = 0; axis < AXES; axis++) {
      const GridAxis *along = &cut_cells->config->grid.axis[axis];
      const Field offsets = medium->offsets[axis];
      step[axis] = (axis_centre(along, stencil->cells[n].at[axis]) - axis_centre(along, at[axis]) +
                    (double)*cut_cells_entry(cut_cells, offsets, stencil->cells[n].at) -
                    (double)*cut_cells_entry(cut_cells, offsets, at)) /
                   axis_width(along, at[axis]);
    }
    for (int k = 0; k < AXES * AXES; k++)
      stencil->matrix[k / AXES][k % AXES] += step[k / AXES] * step[k % AXES] / dot(step, step);
  }
}

// By Cramer's rule.
static void solve(const double matrix[AXES][AXES], const double rhs[AXES], double solution[AXES]) {
  const double origin[AXES] = {0};
  for (int n = 0; n < AXES; n++) {
    double cofactors[AXES];
    triangle_normal(origin, matrix[(n + 1) % AXES], matrix[(n + 2) % AXES], cofactors);
    solution[n] = dot(cofactors, rhs) / dot(cofactors, matrix[n]);
  }
}

// The weights that give gradient . vector, for a vector in the cell's widths.
static void find_weights(const Stencil *stencil, const double vector[AXES],
                         double weights[NEIGHBOURS]) {
  double dual[AXES] = {0}, positive = 0, gross = 0;
  for (int iteration = 0; iteration < ITERATIONS; iteration++) {
    double rhs[AXES];
    for (int axis = 0; axis < AXES; axis++) rhs[axis] = vector[axis] + REGULARISATION * dual[axis];
    solve(stencil->matrix, rhs, dual);
  }
  for (int n = 1; n < stencil->count; n++) {
    weights[n] = dot(dual, stencil->steps[n]) / dot(stencil->steps[n], stencil->steps[n]);
    positive += fmax(weights[n], 0);
    gross += fabs(weights[n]);
  }
  const double excess = fmax(positive / MOST_POSITIVE_WEIGHT, gross / MOST_GROSS_WEIGHT);
  for (int n = 1; n < stencil->count && excess > 1; n++) weights[n] /= excess;
}

void gradients_add_terms(ShiftTerms *terms, const CutCells *cut_cells, const MediumCells *medium,
                         const int64_t at[AXES], const double along_wall[AXES]) {
  double to_centre[AXES], to_point[AXES];
  for (int axis = 0; axis < AXES; axis++) {
    const double width = axis_width(&cut_cells->config->grid.axis[axis], at[axis]);
    to_centre[axis] = -(double)*cut_cells_entry(cut_cells, medium->offsets[axis], at) / width;
    to_point[axis] = along_wall[axis] / width;
  }
  if (dot(to_centre, to_centre) + dot(to_point, to_point) == 0) return;
  Stencil stencil = {1, {index_beside(at, 0, 0)}};
  find_neighbours(&stencil, cut_cells, medium);
  find_steps(&stencil, cut_cells, medium);
  double for_centre[NEIGHBOURS], for_point[NEIGHBOURS];
  find_weights(&stencil, to_centre, for_centre);
  find_weights(&stencil, to_point, for_point);
  for (int n = 1; n < stencil.count; n++)
    LIST_ADD(terms, (ShiftTerm){layout_index(&cut_cells->level.layout, stencil.cells[n].at),
                                (float)for_centre[n], (float)for_point[n]});
}
