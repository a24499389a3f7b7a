// Grid transfers that follow a face coefficient m across jumps of any size (after Alcouffe, Brandt,
// Dendy & Painter 1981). A face resists with gap / m. A fine face is kept if it lies in a coarse
// one, and is otherwise inner. All fields are in single precision, unless they are a correction's.
#pragma once

#include "kernels/access.h"

typedef struct {
  const int32_t *parents; // the coarse cell of each fine one, from the index -JUMP_MARGIN on
  const float *lengths;   // of each kept face's path
  Field coeff;            // m, which is 0 on closed faces
  Field portion; // of an inner face: how much of it lies on the path of the kept face below it
  Field series;  // on kept faces, the m of the path between the two coarse centres
  Field share;   // of each cell: the weight of the coarse cell beyond its kept face
  Field from, to;
  int axis;
} JumpAxis;

enum { JUMP_MARGIN = 3, BARRIER_RATIO = 30 };

// What a larger share leaves to the parent is mostly rounding, of a value that may be huge.
#define WHOLE_SHARE 0.9999

INLINE int64_t index_along(Cell cell, int axis) {
  return axis == 0 ? cell.at[0] : axis == 1 ? cell.at[1] : cell.at[2];
}

INLINE bool is_inner_face(const int32_t *parents, int64_t face) {
  return parents[JUMP_MARGIN + face] == parents[JUMP_MARGIN + face - 1];
}

// Returns the direction of a cell's kept face, or 0 if both of its faces are kept.
INLINE int kept_side(const int32_t *parents, int64_t cell) {
  return is_inner_face(parents, cell) ? 1 : is_inner_face(parents, cell + 1) ? -1 : 0;
}

// A coarse pressure lies in the middle of an inner face. If that is a barrier, it would be cut off
// from both of its neighbours there, so it lies in the child with the more open kept face instead.
INLINE void inner_portion_cell(const JumpAxis *args, Cell cell, int variant) {
  (void)variant;
  if (!is_inner_face(args->parents, index_along(cell, args->axis))) return;
  const Real own = load(args->coeff, cell), low = load(args->coeff, below(cell, args->axis));
  const Real high = load(args->coeff, above(cell, args->axis));
  const bool is_barrier = own > 0 && own * BARRIER_RATIO < larger(low, high);
  store(args->portion, cell, !is_barrier ? HALF : high > 4 * low ? 1 : 0);
}

// Returns the length that a kept face's path has of the inner face `by` beside it.
INLINE Real inner_length(const JumpAxis *args, Cell inner, int by) {
  const Real portion = load(args->portion, inner);
  return (by > 0 ? portion : 1 - portion) * metric(GAP, inner, args->axis);
}

INLINE Real path_length(const JumpAxis *args, Cell kept) {
  return (Real)args->lengths[index_along(kept, args->axis)];
}

// If an inner face is closed, the fluid goes round it, and it counts as the kept one.
INLINE void series_coeff_cell(const JumpAxis *args, Cell cell, int variant) {
  (void)variant;
  const Real own = load(args->coeff, cell);
  Real resistance = metric(GAP, cell, args->axis);
  for (int by = -1; by <= 1; by += 2) {
    if (!is_inner_face(args->parents, index_along(cell, args->axis) + by)) continue;
    const Cell inner = moved(cell, args->axis, by);
    const Real coeff = load(args->coeff, inner);
    resistance += inner_length(args, inner, by) * (coeff > 0 ? own / coeff : 1);
  }
  store(args->series, cell, own * (path_length(args, cell) / resistance));
}

// share = the resistance from the parent's pressure to the cell's / that of the whole path
INLINE void path_share_cell(const JumpAxis *args, Cell cell, int variant) {
  (void)variant;
  const int axis = args->axis, side = kept_side(args->parents, index_along(cell, axis));
  const Cell kept = moved(cell, axis, side > 0), inner = moved(cell, axis, side < 0);
  const Real coeff = load(args->coeff, inner), series = load(args->series, kept);
  const Real ratio = coeff > 0 ? series / coeff : series > 0 ? 1 : 0;
  const Real share = ratio * inner_length(args, inner, -side) / path_length(args, kept);
  store(args->share, cell, side == 0 ? 0 : share > (Real)WHOLE_SHARE ? 1 : share);
}

// Each cell passes its share of a density across its kept face. Followed by a plain mean of the
// children, that is the transpose of jump_prolong along one axis.
INLINE void pass_shares_cell(const JumpAxis *args, Cell cell, int variant) {
  (void)variant;
  const int axis = args->axis;
  Real value = (1 - load(args->share, cell)) * load(args->from, cell);
  for (int by = -1; by <= 1; by += 2) {
    if (kept_side(args->parents, index_along(cell, axis) + by) != -by) continue;
    const Cell other = moved(cell, axis, by);
    value += load(args->share, other) * load(args->from, other) *
             (metric(WIDTH, other, axis) * metric(INV_WIDTH, cell, axis));
  }
  store(args->to, cell, value);
}

// to = series times the mean of a force density along a kept face's path
INLINE void path_force_cell(const JumpAxis *args, Cell cell, int variant) {
  (void)variant;
  const int axis = args->axis;
  Real sum = metric(GAP, cell, axis) * load(args->from, cell);
  for (int by = -1; by <= 1; by += 2) {
    if (!is_inner_face(args->parents, index_along(cell, axis) + by)) continue;
    const Cell inner = moved(cell, axis, by);
    sum += inner_length(args, inner, by) * load(args->from, inner);
  }
  store(args->to, cell, load(args->series, cell) * sum / path_length(args, cell));
}

typedef struct {
  Sweep coarse;
  const int32_t *parents[AXES];
  Field shares[AXES];
  Field is_active, fine_weights; // of the coarse cells, and of the fine ones
  Field from, to;
  double scale;
} JumpProlong;

// to += scale P from. P is trilinear in the shares, over the active coarse cells. It works on the
// differences from the weightiest one, so a large constant passes without rounding.
INLINE void jump_prolong_cell(const JumpProlong *args, Cell cell, int variant) {
  (void)variant;
  const Real scale = (Real)args->scale * (Real)load_single(args->fine_weights, cell);
  if (scale == 0) return;
  int32_t at[AXES];
  int step[AXES];
  Real share[AXES];
  FOR_EACH_AXIS(axis) {
    share[axis] = load_single(args->shares[axis], cell);
    step[axis] = kept_side(args->parents[axis], index_along(cell, axis));
    at[axis] = args->parents[axis][JUMP_MARGIN + index_along(cell, axis)];
    if (share[axis] <= HALF) continue;
    at[axis] += step[axis];
    step[axis] = -step[axis];
    share[axis] = 1 - share[axis];
  }
  const Cell nearest = sweep_cell_at(&args->coarse, at);
  const Real base = load(args->from, nearest);
  Real sum = 0, weights = 0;
  UNROLLED for (int corner = 0; corner < 1 << AXES; corner++) {
    Cell other = nearest;
    Real weight = 1;
    FOR_EACH_AXIS(axis) {
      if (corner >> axis & 1) other = moved(other, axis, step[axis]);
      weight *= corner >> axis & 1 ? share[axis] : 1 - share[axis];
    }
    if (weight == 0 || load_single(args->is_active, other) == 0) continue;
    sum += weight * (load(args->from, other) - base);
    weights += weight;
  }
  if (weights > 0) store(args->to, cell, load(args->to, cell) + scale * (base + sum / weights));
}
