#include "direct/modes.h"

#include <float.h>
#include <math.h>

#include "kernels/multigrid/line_transform.h"

// Widths that differ by less are equal in single precision.
static const double SAME_WIDTH = 3e-8;

// The modes of thin cells die away exponentially, and subnormal numbers are slow.
static const double NEGLIGIBLE = 1e-12;

// An eigenvalue takes two or three.
enum { MOST_QR_STEPS = 60 };

static bool is_mirrored(const GridAxis *axis, int64_t cells) {
  for (int64_t cell = 0; cell < cells / 2; cell++)
    if (fabs(axis_width(axis, cell) / axis_width(axis, cells - 1 - cell) - 1) > SAME_WIDTH)
      return false;
  return cells % 2 == 0;
}

int modes_count_parts(const GridAxis *axis, const AxisEnds *ends) {
  if (axis->cells > MOST_LINE_CELLS) return 0;
  if (ends->is_open[SIDE_LOW] != ends->is_open[SIDE_HIGH] || !is_mirrored(axis, axis->cells))
    return !axis->periodic || axis->cells == 1;
  return axis->periodic && is_mirrored(axis, axis->cells / 2) ? MOST_PARTS : 2;
}

// A symmetric tridiagonal matrix, and the rotations that it has had.
typedef struct {
  int size;
  double diagonal[MOST_LINE_CELLS], beside[MOST_LINE_CELLS]; // beside[n] joins n and n + 1
  double *vectors;                                           // one in each row
} Eigenproblem;

static double conductance(const GridAxis *axis, const AxisEnds *ends, int64_t node) {
  double entry[METRIC_ROWS];
  const bool is_last = node == axis->cells;
  metrics_describe(axis, ends, node - is_last, entry);
  return entry[is_last ? COUPLE_ABOVE : COUPLE_BELOW] * entry[WIDTH];
}

// Beyond each end of a part's cells lies the boundary, with a value of 0, or the end's own image.
// So the face there counts once, or twice if the part is odd about it, or else not at all.
static double end_factor(const GridAxis *axis, int parts, int part, int side) {
  if (side == SIDE_LOW ? !axis->periodic : parts == 1) return 1;
  return part & (side == SIDE_HIGH && parts == MOST_PARTS ? 2 : 1) ? 2 : 0;
}

// Returns whether a constant is one of the part's modes.
static bool assemble(Eigenproblem *problem, const GridAxis *axis, const AxisEnds *ends, int parts,
                     int part) {
  const int size = problem->size;
  double leak = 0;
  memset(problem->vectors, 0, (size_t)size * (size_t)size * sizeof(double));
  for (int n = 0; n < size; n++) {
    double low = conductance(axis, ends, n), high = conductance(axis, ends, n + 1);
    if (n == 0) leak += low *= end_factor(axis, parts, part, SIDE_LOW);
    if (n == size - 1) leak += high *= end_factor(axis, parts, part, SIDE_HIGH);
    problem->diagonal[n] = -(low + high) / axis_width(axis, n);
    problem->beside[n] =
        n + 1 < size ? high / sqrt(axis_width(axis, n) * axis_width(axis, n + 1)) : 0;
    problem->vectors[(int64_t)n * size + n] = 1;
  }
  return leak == 0;
}

// The similarity transform by a Givens rotation of rows n and n + 1.
static void rotate(Eigenproblem *problem, int n, double cosine, double sine) {
  const double first = problem->diagonal[n], second = problem->diagonal[n + 1],
               joint = problem->beside[n];
  const double moved = sine * (sine * (second - first) + 2 * cosine * joint);
  problem->diagonal[n] = first + moved;
  problem->diagonal[n + 1] = second - moved;
  problem->beside[n] = cosine * sine * (second - first) + (cosine * cosine - sine * sine) * joint;
  double *upper = problem->vectors + (int64_t)n * problem->size, *lower = upper + problem->size;
#pragma omp simd
  for (int k = 0; k < problem->size; k++) {
    const double above = upper[k];
    upper[k] = cosine * above + sine * lower[k];
    lower[k] = cosine * lower[k] - sine * above;
  }
}

// An implicit QR step with Wilkinson's shift (Golub & Van Loan 2013, section 8.3).
static void take_qr_step(Eigenproblem *problem, int first, int last) {
  double *diagonal = problem->diagonal, *beside = problem->beside;
  const double half = 0.5 * (diagonal[last - 1] - diagonal[last]),
               square = beside[last - 1] * beside[last - 1];
  const double shift =
      diagonal[last] - square / (half + copysign(sqrt(half * half + square), half));
  double kept = diagonal[first] - shift, bulge = beside[first];
  for (int n = first; n < last; n++) {
    const double length = sqrt(kept * kept + bulge * bulge);
    const double cosine = length > 0 ? kept / length : 1, sine = length > 0 ? bulge / length : 0;
    if (n > first) beside[n - 1] = length;
    rotate(problem, n, cosine, sine);
    kept = beside[n];
    bulge = sine * beside[n + 1];
    beside[n + 1] *= cosine;
  }
}

static bool is_coupled(const Eigenproblem *problem, int n) {
  return fabs(problem->beside[n]) >
         DBL_EPSILON * (fabs(problem->diagonal[n]) + fabs(problem->diagonal[n + 1]));
}

static void diagonalise(Eigenproblem *problem) {
  for (int last = problem->size - 1; last > 0; last--) {
    for (int step = 0; step < MOST_QR_STEPS && is_coupled(problem, last - 1); step++) {
      int first = last - 1;
      while (first > 0 && is_coupled(problem, first - 1)) first--;
      if (first > 0) problem->beside[first - 1] = 0;
      take_qr_step(problem, first, last);
    }
    problem->beside[last - 1] = 0;
  }
}

static void keep_part(Modes *modes, int part, const Eigenproblem *problem, const GridAxis *axis,
                      bool has_constant) {
  const int64_t size = modes->size, width = matrix_width(modes->size), first = part * size;
  const double mean_width = (axis->nodes[size] - axis->nodes[0]) / (double)size;
  int64_t smoothest = 0;
  for (int64_t mode = 0; mode < size; mode++) {
    modes->eigenvalues[first + mode] = problem->diagonal[mode];
    if (problem->diagonal[mode] > problem->diagonal[smoothest]) smoothest = mode;
    for (int64_t cell = 0; cell < size; cell++) {
      const double value = problem->vectors[mode * size + cell],
                   scale = sqrt(axis_width(axis, cell) / mean_width);
      if (fabs(value) < NEGLIGIBLE) continue;
      modes->forward[(first + cell) * width + mode] = (float)(value * scale / modes->parts);
      modes->backward[(first + mode) * width + cell] = (float)(value / scale);
    }
  }
  if (has_constant) modes->eigenvalues[first + smoothest] = 0;
}

Status modes_find(Modes *modes, const GridAxis *axis, const AxisEnds *ends, Arena *arena,
                  Error *error) {
  const int parts = modes_count_parts(axis, ends), size = (int)(axis->cells / max_int(parts, 1));
  *modes = (Modes){.parts = parts, .size = size};
  Eigenproblem problem = {.size = size};
  TRY_ALLOC(arena, modes->forward, axis->cells * matrix_width(size), error);
  TRY_ALLOC(arena, modes->backward, axis->cells * matrix_width(size), error);
  TRY_ALLOC(arena, modes->eigenvalues, axis->cells, error);
  TRY_ALLOC(arena, problem.vectors, (int64_t)size * size, error);
  for (int part = 0; part < parts; part++) {
    const bool has_constant = assemble(&problem, axis, ends, parts, part);
    diagonalise(&problem);
    keep_part(modes, part, &problem, axis, has_constant);
  }
  return STATUS_OK;
}
