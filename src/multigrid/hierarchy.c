#include "multigrid/hierarchy.h"

#include <math.h>

// A level this small is replicated: computing it on every rank costs less than communicating.
enum { REPLICATED_CELLS = SMALL_CELLS };

// The width limit of the first coarse level (see coarsening.h), in units of the thinnest cell.
static const double FIRST_LIMIT = 4;

// A level may keep at most this fraction of the finer level's cells; otherwise the limit doubles.
static const double MAX_KEPT_FRACTION = 0.8;

static double thinnest_cell(const Grid *grid) {
  double thinnest = INFINITY;
  for (int axis = 0; axis < AXES; axis++)
    if (grid->axis[axis].cells > 1) thinnest = fmin(thinnest, axis_thinnest(&grid->axis[axis]));
  return thinnest;
}

static Status coarsen_grid(AxisCoarsening coarsenings[AXES], const Grid *fine, double *max_width,
                           Arena *arena, Error *error) {
  double kept = 1;
  while (kept > MAX_KEPT_FRACTION) {
    kept = 1;
    for (int axis = 0; axis < AXES; axis++) {
      TRY(coarsen_axis(&coarsenings[axis], &fine->axis[axis], *max_width, arena, error));
      kept *= (double)coarsenings[axis].coarse.cells / (double)fine->axis[axis].cells;
    }
    *max_width *= 2;
  }
  return STATUS_OK;
}

// A coarse cell belongs to the rank that has its first child.
static Status coarse_shape(LevelShape *coarse, const LevelShape *fine,
                           const AxisCoarsening coarsenings[AXES], Arena *arena, Error *error) {
  *coarse = *fine;
  coarse->halo_depth = coarse->velocity_depth = 1;
  for (int axis = 0; axis < AXES; axis++) coarse->grid.axis[axis] = coarsenings[axis].coarse;
  const Box whole = grid_box(&coarse->grid);
  coarse->replicated = box_cells(whole) <= REPLICATED_CELLS;
  if (fine->replicated)
    return partition_evenly(&coarse->partition, whole.hi, (int[]){1, 1, 1}, arena, error);
  for (int axis = 0; axis < AXES; axis++) {
    TRY_ALLOC(arena, coarse->partition.cuts[axis], fine->partition.parts[axis] + 1, error);
    for (int part = 0; part <= fine->partition.parts[axis]; part++)
      coarse->partition.cuts[axis][part] =
          coarsening_first_from(&coarsenings[axis], fine->partition.cuts[axis][part]);
  }
  return STATUS_OK;
}

static Status add_level(Hierarchy *hierarchy, const AxisCoarsening coarsenings[AXES], Arena *arena,
                        Error *error) {
  const Level *fine = hierarchy->levels[hierarchy->count - 1];
  LevelShape shape;
  Level *coarse;
  GridTransfer *transfer;
  TRY(coarse_shape(&shape, &fine->shape, coarsenings, arena, error));
  TRY_ALLOC(arena, coarse, 1, error);
  TRY_ALLOC(arena, transfer, 1, error);
  TRY(level_create(coarse, &shape, fine->world, fine->device, arena, error));
  TRY(transfer_create(transfer, fine, coarse, coarsenings, error));
  hierarchy->transfers[hierarchy->count - 1] = transfer;
  hierarchy->levels[hierarchy->count++] = coarse;
  return STATUS_OK;
}

Status hierarchy_create(Hierarchy *hierarchy, const Level *finest, Arena *arena, Error *error) {
  *hierarchy = (Hierarchy){.count = 1, .levels = {finest}};
  double max_width = FIRST_LIMIT * thinnest_cell(&finest->shape.grid);
  for (int n = 0; n + 1 < MAX_LEVELS && hierarchy_cells(hierarchy, n) > 1; n++) {
    AxisCoarsening next[AXES] = {0};
    TRY(coarsen_grid(next, &hierarchy->levels[n]->shape.grid, &max_width, arena, error));
    if (next[0].coarse.cells * next[1].coarse.cells * next[2].coarse.cells == 1) break;
    TRY(add_level(hierarchy, next, arena, error));
  }
  return STATUS_OK;
}

int64_t hierarchy_cells(const Hierarchy *hierarchy, int level) {
  return box_cells(grid_box(&hierarchy->levels[level]->shape.grid));
}
