#include "multigrid/linear.h"

enum { PATIENCE = 2 }; // cycles that fail to improve on the best residual

LinearFields linear_fields(const Level *level, Precision precision) {
  LinearFields fields;
  level_cleared_fields(level, precision, &fields.right, 1);
  level_cleared_fields(level, precision, &fields.unknown, 1);
  level_cleared_fields(level, PRECISION_SINGLE, &fields.residual, 1);
  return fields;
}

void linear_clear(const Hierarchy *hierarchy, const LinearFields *fields) {
  for (int n = 0; n < hierarchy->count; n++)
    level_fill(hierarchy->levels[n],
               (Field[]){fields[n].right, fields[n].unknown, fields[n].residual}, 3, 0);
}

int linear_soft_level(const Hierarchy *hierarchy, double spread) {
  int n = 0;
  while (n + 1 < hierarchy->count &&
         spread * grid_stiffness(&hierarchy->levels[n]->shape.grid) > 0.5)
    n++;
  return n;
}

void linear_smooth(const Linear *linear, int level, int sweeps, bool from_zero) {
  for (int half = 0; half < 2 * sweeps; half++) {
    linear->relax(linear, level, half == 0 && from_zero ? COLOUR_BOTH : (Colour)(half % 2));
    level_exchange(linear->hierarchy->levels[level], &linear->fields[level].unknown, 1, 1);
  }
}

Phase linear_enter(const Hierarchy *hierarchy, int level) {
  return device_enter(hierarchy->levels[0]->device, level == 0 ? PHASE_FINEST : PHASE_COARSER);
}

void linear_descend(const Linear *linear, int level, bool from_zero) {
  const Link *link = linear->hierarchy->links[level];
  const LinearFields *fine = &linear->fields[level], *coarse = fine + 1;
  const Phase outer = linear_enter(linear->hierarchy, level);
  // Otherwise the last cycle has just smoothed it, and only among obstacles does more pay.
  if (from_zero || linear->blockage) linear_smooth(linear, level, CYCLE_SWEEPS, from_zero);
  linear->find_residual(linear, level);
  link_hand_down(link, fine->residual, coarse->right, linear->staggered);
  device_leave(link->fine->device, outer);
}

void linear_ascend(const Linear *linear, int level) {
  const Link *link = linear->hierarchy->links[level];
  const LinearFields *fine = &linear->fields[level], *coarse = fine + 1;
  const Phase outer = linear_enter(linear->hierarchy, level);
  if (linear->walled_weights)
    link_add_walled(link, coarse->unknown, fine->unknown, 1, &linear->walled_weights[level]);
  else
    link_add_correction(link, coarse->unknown, fine->unknown, linear->staggered, 1,
                        blockage_weight(linear->blockage, level, linear->staggered));
  level_exchange(link->fine, &fine->unknown, 1, 1);
  linear_smooth(linear, level, CYCLE_SWEEPS, false);
  device_leave(link->fine->device, outer);
}

void linear_cycle(const Linear *linear, int level, bool from_zero) {
  for (int n = level; n < linear->bottom; n++) linear_descend(linear, n, from_zero || n > level);
  const Phase outer = linear_enter(linear->hierarchy, linear->bottom);
  linear_smooth(linear, linear->bottom,
                linear->bottom_sweeps ? linear->bottom_sweeps : BOTTOM_SWEEPS,
                from_zero || linear->bottom > level);
  device_leave(linear->hierarchy->levels[0]->device, outer);
  for (int n = linear->bottom - 1; n >= level; n--) linear_ascend(linear, n);
}

// Whether single precision has no digits left for a correction after this one.
static bool is_last_correction(const Level *level, Field correction, Field unknown) {
  return unknown.precision == PRECISION_SINGLE &&
         level_largest(level, correction) <= 2e-6 * level_largest(level, unknown);
}

bool linear_improve(const Linear *linear, DefectFinder *find_defect, Field unknown, Field right,
                    double reduction) {
  const Level *level = linear->hierarchy->levels[0];
  const Sweep sweep =
      with_box(level_sweep(level, unknown.precision), level_unknowns(level, linear->staggered));
  find_defect(linear, unknown, right);
  const double first = level_largest(level, linear->fields->right);
  double best = first;
  for (int failures = 0; best > reduction * first && failures < PATIENCE;) {
    linear_cycle(linear, 0, true);
    launch_copy(level->device, with_variant(sweep, COPY_ADD_SINGLE),
                &(Copy){linear->fields->unknown, unknown});
    level_exchange(level, &unknown, 1, 1);
    if (is_last_correction(level, linear->fields->unknown, unknown)) break;
    find_defect(linear, unknown, right);
    const double residual = level_largest(level, linear->fields->right);
    failures += !(residual < 0.99 * best);
    best = fmin(best, residual);
  }
  return isfinite(first);
}
