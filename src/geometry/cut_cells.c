#include "geometry/cut_cells.h"

#include "shapes/fractions.h"

const Boundary *cut_cells_boundary_of(const CutCells *cut_cells, const int64_t at[AXES], int axis) {
  if (at[axis] > 0 && at[axis] < cut_cells->config->grid.axis[axis].cells) return NULL;
  return case_boundary_at(cut_cells->config, axis, at[axis] > 0, at);
}

double cut_cells_wetted_beside(const CutCells *cut_cells, const int64_t at[AXES], int staggered,
                               int axis, int side) {
  const GridAxis *across = &cut_cells->config->grid.axis[axis],
                 *along = &cut_cells->config->grid.axis[staggered];
  if (axis == staggered || across->periodic ||
      at[axis] != (side == SIDE_LOW ? 0 : across->cells - 1))
    return 1;
  double covered = 0;
  for (int by = -1; by <= 0; by++) {
    const Index3 face = index_beside(index_beside(at, staggered, by).at, axis, side);
    covered += 0.5 * axis_width(along, face.at[staggered]) *
               (1 - cut_cells_aperture(cut_cells, face.at, axis));
  }
  return fmax(1 - covered / axis_gap(along, at[staggered]), 0);
}

// The faces of flat axes count only if the grid is a single cell.
bool cut_cells_is_closed(const CutCells *cut_cells, const int64_t at[AXES]) {
  const bool is_single_cell = box_cells(grid_box(&cut_cells->config->grid)) == 1;
  UNROLLED for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES;
    if (axis_is_flat(&cut_cells->config->grid.axis[axis]) && !is_single_cell) continue;
    if (cut_cells_aperture(cut_cells, index_beside(at, axis, face % SIDES).at, axis) > 0)
      return false;
  }
  return true;
}

bool cut_cells_is_cut(const CutCells *cut_cells, const int64_t at[AXES]) {
  UNROLLED for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES;
    if (cut_cells_aperture(cut_cells, index_beside(at, axis, face % SIDES).at, axis) < 1)
      return true;
  }
  return false;
}

int cut_cells_solid_of(CutCells *cut_cells, const int64_t at[AXES], int staggered) {
  const int last = cut_cells->config->solids.count - 1;
  if (last == 0) return last;
  double position[AXES];
  grid_position(&cut_cells->config->grid, at, staggered, position);
  int solid = solid_set_solid_near(&cut_cells->solid_set, position);
  const Box near = box_grown((Box){{at[0], at[1], at[2]}, {at[0] + 1, at[1] + 1, at[2] + 1}},
                             cut_cells->level.layout.reach);
  FOR_EACH_CELL(cell, near) {
    if (solid == NO_SOLID && grid_control_volume(&cut_cells->config->grid, cell, NO_AXIS) > 0)
      solid = fraction_of(&cut_cells->solid_set, cell, NO_AXIS, 0).solid;
  }
  return solid == NO_SOLID ? last : solid;
}

const Surface *cut_cells_surface_of(CutCells *cut_cells, const int64_t at[AXES], int staggered) {
  const Case *config = cut_cells->config;
  double position[AXES];
  WallPlane wall;
  grid_position(&config->grid, at, staggered, position);
  if (config->solids_have_patches && solid_set_nearest_wall(&cut_cells->solid_set, position, &wall))
    return wall_surface(config, &wall);
  return solid_surface(config, cut_cells_solid_of(cut_cells, at, staggered));
}

static void run_with_fork(void *worker, void *context, Batch batch) {
  const Tasks *tasks = context;
  CutCells *own = worker, *shared = tasks->worker;
  own->solid_set = solid_set_fork(&shared->solid_set);
  tasks->task(own, tasks->context, batch);
  solid_set_join(&shared->solid_set, &own->solid_set, batch.first);
}

void cut_cells_run_tasks(CutCells *cut_cells, Tasks tasks) {
  tasks.worker = cut_cells;
  tasks.worker_bytes = sizeof *cut_cells;
  Tasks forking = tasks;
  forking.task = run_with_fork;
  forking.context = &tasks;
  tasks_run(forking);
}

typedef struct {
  const Tasks *tasks;
  SolidSet *solid_set;
  CutCells cut_cells; // a copy, since a failure changes the solid set while others read it
} Loan;

static void run_with_loan(void *worker, void *context, Batch batch) {
  const Loan *loan = context;
  CutCells own = loan->cut_cells;
  own.solid_set = solid_set_fork(loan->solid_set);
  loan->tasks->task(worker, &(RayContext){&own, loan->tasks->context}, batch);
  solid_set_join(loan->solid_set, &own.solid_set, batch.first);
}

void cut_cells_lend_to_tasks(CutCells *cut_cells, Tasks tasks) {
  Loan loan = {&tasks, &cut_cells->solid_set, *cut_cells};
  Tasks lending = tasks;
  lending.task = run_with_loan;
  lending.context = &loan;
  tasks_run(lending);
}

void cut_cells_drop_fields(CutCells *cut_cells) {
  device_close(&cut_cells->host);
  memset(cut_cells->aperture, 0, sizeof cut_cells->aperture);
  memset(cut_cells->wall_coeff, 0, sizeof cut_cells->wall_coeff);
  memset(cut_cells->sheet_margin, 0, sizeof cut_cells->sheet_margin);
  memset(cut_cells->sheet_cover, 0, sizeof cut_cells->sheet_cover);
  cut_cells->sheet_cells = (Field){0};
  cut_cells->solid_fraction = cut_cells->region = cut_cells->outlet_cells = (Field){0};
}

void cut_cells_release(CutCells *cut_cells) {
  cut_cells_drop_fields(cut_cells);
  solid_set_release(&cut_cells->solid_set);
  free(cut_cells->wall_faces.items);
  free(cut_cells->patch_faces.items);
  free(cut_cells->openings.items);
  free(cut_cells->cells.items);
  free(cut_cells->pieces.items);
  for (int axis = 0; axis < AXES; axis++) free(cut_cells->parted_faces[axis].items);
  free(cut_cells->wire_contacts.items);
  free(cut_cells->regions.items);
  arena_release(&cut_cells->arena);
  *cut_cells = (CutCells){0};
}
