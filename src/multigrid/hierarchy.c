#include "multigrid/hierarchy.h"

#include <math.h>

#include "maths/trigonometry.h"

// A level this small is replicated: computing it on every rank costs less than communicating.
enum { REPLICATED_CELLS = SMALL_CELLS };

// A level may keep at most the fraction `most_kept` of the finer level's cells. Otherwise its
// limits grow, by the factor `growth`.
static const struct {
  double most_kept, growth;
} RULES[] = {[COARSEN_BY_WIDTH] = {0.8, 2},
             [COARSEN_QUICKLY] = {0.6, 2},
             [COARSEN_BY_COUPLING] = {0.88, 1.2}};

// The first limit of COARSEN_BY_WIDTH, in units of the thinnest cell.
static const double FIRST_LIMIT = 4;

// The smoother must damp the waves that a coarse cell of width H cannot hold. Jacobi's method does
// so at a rate that falls as 1 / (H^2 s), for the sum s of 1 / h^2 along the other two axes. This
// is the largest H^2 s of COARSEN_BY_COUPLING; a grid of cubes has 8.
static const double MOST_ANISOTROPY = 20;

static double thinnest_cell(const Grid *grid) {
  double thinnest = INFINITY;
  for (int axis = 0; axis < AXES; axis++)
    if (grid->axis[axis].cells > 1) thinnest = fmin(thinnest, axis_thinnest(&grid->axis[axis]));
  return thinnest;
}

static bool has_cell_wider_than(const Grid *grid, double width) {
  for (const GridAxis *axis = grid->axis; axis < grid->axis + AXES; axis++)
    for (int64_t cell = 0; cell < axis->cells && axis->cells > 1; cell++)
      if (axis_width(axis, cell) > width) return true;
  return false;
}

// The largest 1 / h, for the distance h between two centres. A lone thin cell, as an odd count
// leaves, thus counts for less than its width would.
static double strongest_coupling(const GridAxis *axis) {
  double least_gap = INFINITY;
  for (int64_t node = 1; node < axis->cells; node++)
    least_gap = fmin(least_gap, axis_gap(axis, node));
  return 1 / least_gap;
}

static void limit_by_coupling(double limits[AXES], const Grid *fine) {
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *next = &fine->axis[(axis + 1) % AXES], *last = &fine->axis[(axis + 2) % AXES];
    const double across = strict_hypot(strongest_coupling(next), strongest_coupling(last));
    limits[axis] = across > 0 ? sqrt(MOST_ANISOTROPY) / across : INFINITY;
  }
}

static Status coarsen_grid(AxisCoarsening coarsenings[AXES], const Grid *fine, CoarseningRule rule,
                           double limits[AXES], Arena *arena, Error *error) {
  if (rule == COARSEN_BY_COUPLING) limit_by_coupling(limits, fine);
  // A small level costs little, and may be unable to lose more: three cells become two.
  if (rule == COARSEN_QUICKLY && box_cells(grid_box(fine)) <= SMALL_CELLS) rule = COARSEN_BY_WIDTH;
  double kept = 1;
  while (kept > RULES[rule].most_kept) {
    kept = 1;
    for (int axis = 0; axis < AXES; axis++) {
      TRY(coarsen_axis(&coarsenings[axis], &fine->axis[axis], limits[axis], arena, error));
      kept *= (double)coarsenings[axis].coarse.cells / (double)fine->axis[axis].cells;
      limits[axis] *= RULES[rule].growth;
    }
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

Status hierarchy_create(Hierarchy *hierarchy, const Level *finest, CoarseningRule rule,
                        Arena *arena, Error *error) {
  *hierarchy = (Hierarchy){.count = 1, .levels = {finest}};
  const double first = FIRST_LIMIT * thinnest_cell(&finest->shape.grid);
  double limits[AXES] = {first, first, first};
  if (!has_cell_wider_than(&finest->shape.grid, 0.5 * first * WIDTH_SLACK)) rule = COARSEN_BY_WIDTH;
  for (int n = 0; n + 1 < MAX_LEVELS && hierarchy_cells(hierarchy, n) > 1; n++) {
    AxisCoarsening next[AXES] = {0};
    TRY(coarsen_grid(next, &hierarchy->levels[n]->shape.grid, rule, limits, arena, error));
    if (next[0].coarse.cells * next[1].coarse.cells * next[2].coarse.cells == 1) break;
    TRY(add_level(hierarchy, next, arena, error));
  }
  return STATUS_OK;
}

int64_t hierarchy_cells(const Hierarchy *hierarchy, int level) {
  return box_cells(grid_box(&hierarchy->levels[level]->shape.grid));
}

bool hierarchy_is_semi_coarsened(const Hierarchy *hierarchy) {
  for (int axis = 0; axis < AXES && hierarchy->count > 1; axis++)
    if (hierarchy->levels[1]->shape.grid.axis[axis].cells >
        divide_up(hierarchy->levels[0]->shape.grid.axis[axis].cells, 2))
      return true;
  return false;
}
