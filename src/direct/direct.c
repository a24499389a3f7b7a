#include "direct/direct.h"

#include <math.h>

#include "direct/modes.h"
#include "kernels/multigrid/line_transform.h"
#include "parallel/transpose.h"

// The transforms along one axis. A pencil is the rank's cells at that time, which are whole lines.
typedef struct {
  Transpose *transpose; // from the pencil before, or from the level; NULL if that has whole lines
  LineTransform forward, backward;
} Pass;

struct DirectSolver {
  Device *device;
  Pass passes[AXES];
  int pass_count;
  Field pencils[2]; // a step goes from one to the other; a CPU transforms in place
  TransposeBuffers buffers;
};

double direct_solver_work(const Level *level) {
  const GridAxis *axes = level->shape.grid.axis;
  if (level->shape.replicated || axes[0].cells == 1 || axes[1].cells * axes[2].cells == 1)
    return INFINITY;
  double work = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const int parts = modes_count_parts(&axes[axis], &level->shape.ends[axis]);
    if (parts == 0) return INFINITY;
    work += 2 * (double)axes[axis].cells / parts;
  }
  return work;
}

// A rank's share of an axis: which of how many pieces.
typedef struct {
  int64_t index, count;
} Share;

// The ranks that divide `axis` divide the `earlier` axis instead, which was whole or else is
// divided further.
static void hand_over(Share shares[AXES], int axis, int earlier) {
  shares[earlier] = (Share){shares[earlier].index * shares[axis].count + shares[axis].index,
                            shares[earlier].count * shares[axis].count};
  shares[axis] = (Share){0, 1};
}

// The axis of the pass before, or for x of the pass after.
static int earlier_axis(const Grid *grid, int axis) {
  if (axis == 1) return 0;
  return grid->axis[1].cells > 1 ? 1 : 2 - axis;
}

static bool has_pass(const Grid *grid, int axis) { return grid->axis[axis].cells > 1; }

// A rank's cells while `axis` is transformed. An axis keeps the level's cuts until they change.
static Box pencil_of(const LevelShape *shape, int rank, int axis) {
  Box box = partition_box(&shape->partition, rank);
  int place[AXES];
  Share shares[AXES];
  partition_place(&shape->partition, rank, place);
  for (int n = 0; n < AXES; n++) shares[n] = (Share){place[n], shape->partition.parts[n]};
  for (int n = 0; n <= axis; n++) {
    if (!has_pass(&shape->grid, n) || shares[n].count == 1) continue;
    const int earlier = earlier_axis(&shape->grid, n);
    const int64_t cells = shape->grid.axis[earlier].cells;
    hand_over(shares, n, earlier);
    box = box_with_range(box, n, 0, shape->grid.axis[n].cells);
    box = box_with_range(box, earlier, cells * shares[earlier].index / shares[earlier].count,
                         cells * (shares[earlier].index + 1) / shares[earlier].count);
  }
  return box;
}

// Whether the pencils of `axis` differ from those before, which is the same on all ranks.
static bool needs_transpose(const LevelShape *shape, int axis) {
  const int *parts = shape->partition.parts;
  return parts[axis] > 1 || (axis > 0 && earlier_axis(&shape->grid, 0) == axis && parts[0] > 1);
}

// Planes that lie a power of two apart would share a few sets of a cache.
static Layout pencil_layout(Box box) {
  enum { PLANE_PADDING = 32 };
  Layout layout = layout_around(box, (int[AXES]){0});
  if (layout.stride[2] % (2 * (int64_t)PLANE_PADDING) == 0) layout.stride[2] += PLANE_PADDING;
  layout.count = layout.stride[2] * box_extent(box, 2);
  return layout;
}

static Status find_division(Division *division, const Level *level, int axis, Arena *scratch,
                            Error *error) {
  Box *boxes;
  TRY_ALLOC(scratch, boxes, level->world->ranks, error);
  for (int rank = 0; rank < level->world->ranks; rank++)
    boxes[rank] = pencil_of(&level->shape, rank, axis);
  *division =
      (Division){boxes, axis == NO_AXIS ? level->layout : pencil_layout(boxes[level->world->rank])};
  return STATUS_OK;
}

// The lines along x of a box, with their cells in the two halves of a row.
static Lines rows_of(const Layout *layout, Box box) {
  const int64_t first = layout_index(layout, box.lo);
  return (Lines){.starts = {first, first - layout_slot(layout, 0, 0) + layout_slot(layout, 0, 1)},
                 .step = 1,
                 .inner_count = box_extent(box, 1),
                 .inner_stride = layout->stride[1],
                 .outer_stride = layout->stride[2]};
}

// The lines of a pencil. Along x they hold modes, which lie in the order of their slots.
static Lines lines_of(const Layout *pencil, int axis) {
  const int64_t stride = pencil->stride[axis];
  const int64_t columns = box_extent(pencil->stored, 0), rows = box_extent(pencil->stored, 1);
  return (Lines){.starts = {0, stride},
                 .step = 2 * stride,
                 .inner_count = (axis == 0 ? 1 : columns) * (axis == 1 ? 1 : rows),
                 .inner_stride = axis == 0 ? pencil->stride[1] : 1,
                 .outer_stride = pencil->stride[2]};
}

static void describe_pass(Pass *pass, Device *device, const Modes *modes, const Layout *pencil,
                          Lines cells, int axis) {
  const int64_t length = (int64_t)modes->parts * modes->size;
  const int64_t bytes = length * matrix_width(modes->size) * (int64_t)sizeof(float);
  pass->backward = pass->forward = (LineTransform){.count = box_cells(pencil->stored) / length,
                                                   .parts = modes->parts,
                                                   .size = modes->size,
                                                   .is_along_x = axis == 0};
  pass->forward.from = pass->backward.to = cells;
  pass->forward.to = pass->backward.from = lines_of(pencil, axis);
  pass->forward.matrices = device_clone(device, modes->forward, bytes);
  pass->backward.matrices = device_clone(device, modes->backward, bytes);
  pass->backward.is_backward = true;
}

// The last pass is along z, or along y if z has one cell.
static Status add_eigenvalues(LineTransform *last, const Level *level, const Modes modes[AXES],
                              const Layout *pencil, Arena *scratch, Error *error) {
  const Grid *grid = &level->shape.grid;
  const int axis = has_pass(grid, 2) ? 2 : 1, other = AXES - axis;
  const Layout whole = layout_around(grid_box(grid), (int[AXES]){0});
  const Box plane = box_with_range(pencil->stored, axis, 0, 1);
  double *of_lines;
  TRY_ALLOC(scratch, of_lines, last->count, error);
  FOR_EACH_CELL(at, plane)
    of_lines[layout_index(pencil, at)] =
        modes[0].eigenvalues[layout_slot(&whole, 0, at[0])] + modes[other].eigenvalues[at[other]];
  last->line_eigenvalues =
      device_table(level->device, of_lines, last->count, PRECISION_SINGLE).data;
  last->mode_eigenvalues =
      device_table(level->device, modes[axis].eigenvalues, grid->axis[axis].cells, PRECISION_SINGLE)
          .data;
  return STATUS_OK;
}

// Unlike a level's fields, these have their first element aligned.
static void allocate_pencils(DirectSolver *solver, const Level *level, int64_t cells) {
  for (int n = 0; n < COUNT_OF(solver->pencils); n++)
    solver->pencils[n] = (Field){device_allocate(level->device, cells * (int64_t)sizeof(float)),
                                 cells, PRECISION_SINGLE};
  if (level->world->ranks > 1)
    solver->buffers = transpose_buffers_create(level->world, level->device, cells);
}

static Status plan_passes(DirectSolver *solver, const Level *level, Arena *arena, Arena *scratch,
                          Error *error) {
  const LevelShape *shape = &level->shape;
  Modes modes[AXES];
  Division divisions[2];
  TRY(find_division(&divisions[1], level, NO_AXIS, scratch, error));
  int64_t most_cells = box_cells(level->owned);
  for (int axis = 0; axis < AXES; axis++) {
    TRY(modes_find(&modes[axis], &shape->grid.axis[axis], &shape->ends[axis], scratch, error));
    if (!has_pass(&shape->grid, axis)) continue;
    Pass *pass = &solver->passes[solver->pass_count++];
    divisions[0] = divisions[1];
    TRY(find_division(&divisions[1], level, axis, scratch, error));
    if (needs_transpose(shape, axis))
      TRY(transpose_create(&pass->transpose, divisions, level->world, arena, error));
    const Layout *pencil = &divisions[1].layout;
    const Lines cells = axis > 0
                            ? lines_of(pencil, axis)
                            : rows_of(pass->transpose ? pencil : &level->layout, pencil->stored);
    describe_pass(pass, level->device, &modes[axis], pencil, cells, axis);
    most_cells = max_int(most_cells, pencil->count);
  }
  allocate_pencils(solver, level, most_cells);
  return add_eigenvalues(&solver->passes[solver->pass_count - 1].forward, level, modes,
                         &divisions[1].layout, scratch, error);
}

Status direct_solver_create(DirectSolver **solver, const Level *level, Arena *arena, Error *error) {
  TRY_ALLOC(arena, *solver, 1, error);
  (*solver)->device = level->device;
  Arena scratch = {0};
  const Status status = plan_passes(*solver, level, arena, &scratch, error);
  arena_release(&scratch);
  return status;
}

static Field other_pencil(const DirectSolver *solver, Field field) {
  return solver->pencils[field.data == solver->pencils[0].data];
}

// These two return the field that has the result: `to`, or a pencil if that is NULL.
static Field transform(const DirectSolver *solver, LineTransform args, Field from,
                       const Field *to) {
  const bool is_in_place = solver->device->kind != DEVICE_GPU && !args.is_along_x;
  args.from.field = from;
  args.to.field = to ? *to : is_in_place ? from : other_pencil(solver, from);
  launch_line_transform(solver->device, &args);
  return args.to.field;
}

static Field transpose(const DirectSolver *solver, const Pass *pass, bool is_backward, Field from,
                       const Field *to) {
  if (!pass->transpose) return from;
  const Field result = to ? *to : other_pencil(solver, from);
  transpose_run(pass->transpose, &solver->buffers, is_backward, from, result);
  return result;
}

void direct_solve(const DirectSolver *solver, Field defect, Field solution) {
  Field field = defect;
  for (const Pass *pass = solver->passes; pass < solver->passes + solver->pass_count; pass++)
    field = transform(solver, pass->forward, transpose(solver, pass, false, field, NULL), NULL);
  for (int n = solver->pass_count - 1; n >= 0; n--) {
    const Pass *pass = &solver->passes[n];
    const Field *last = n == 0 ? &solution : NULL;
    field = transform(solver, pass->backward, field, pass->transpose ? NULL : last);
    field = transpose(solver, pass, true, field, last);
  }
}
