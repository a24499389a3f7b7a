#include "flow/prescribe.h"

#include "grid/field_io.h"

typedef struct {
  Prescriber *by;
  Field field;
  int staggered;
  Formula *formula;
  int wall_axis; // the axis on which points beyond a wall are meant to lie on it, or NO_AXIS
} Prescription;

static Status evaluate(const Prescription *what, const double position[AXES], double *value,
                       Error *error) {
  TRY(formula_evaluate(what->formula, position, what->by->time, value, error));
  what->by->largest[what->staggered] = fmax(what->by->largest[what->staggered], fabs(*value));
  return STATUS_OK;
}

// Beyond the edge where two walls meet, a wall's formula may not be defined: take its nearest cell.
static Status evaluate_at(const Prescription *what, const int64_t at[AXES], double *value,
                          Error *error) {
  double position[AXES];
  *value = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &what->by->level->shape.grid.axis[axis];
    const bool staggered = axis == what->staggered;
    int64_t index = axis_wrap(along, at[axis]);
    if (staggered && !along->periodic && (index <= 0 || index >= along->cells)) return STATUS_OK;
    if (axis != what->wall_axis) index = min_int(max_int(index, 0), along->cells - 1);
    position[axis] = axis_position(along, index, staggered);
  }
  return evaluate(what, position, value, error);
}

static Status prescribe_plane(const Prescription *what, Box plane, double *values, Error *error) {
  int64_t at[AXES] = {0, 0, plane.lo[2]};
  double *next = values;
  for (at[1] = plane.lo[1]; at[1] < plane.hi[1]; at[1]++)
    for (at[0] = plane.lo[0]; at[0] < plane.hi[0]; at[0]++)
      TRY(evaluate_at(what, at, next++, error));
  field_upload(what->by->level, what->field, plane, values);
  return STATUS_OK;
}

static void close_wall_faces(const Level *level, Field normal, int axis) {
  if (level->shape.grid.axis[axis].periodic) return;
  Box low = level_beyond_wall(level, axis, SIDE_LOW);
  low.hi[axis] = min_int(1, level->layout.stored.hi[axis]);
  level_fill_box(level, low, &normal, 1, 0);
  level_fill_box(level, level_beyond_wall(level, axis, SIDE_HIGH), &normal, 1, 0);
}

static Status prescribe(const Prescription *what, Box box, Error *error) {
  if (box_cells(box) == 0 || what->by->changing != formula_varies_in_time(what->formula))
    return STATUS_OK;
  if (!formula_varies_in_space(what->formula)) {
    double value;
    TRY(evaluate(what, (double[AXES]){0}, &value, error));
    level_fill_box(what->by->level, box, &what->field, 1, value);
    close_wall_faces(what->by->level, what->field, what->staggered);
    return STATUS_OK;
  }
  Arena scratch = {0};
  double *values;
  TRY_TAKE(&scratch, values, box_extent(box, 0) * box_extent(box, 1), error);
  Status status = STATUS_OK;
  for (int64_t z = box.lo[2]; z < box.hi[2] && status == STATUS_OK; z++)
    status = prescribe_plane(what, box_with_range(box, 2, z, z + 1), values, error);
  arena_release(&scratch);
  return status;
}

Status prescribe_vector(Prescriber *prescriber, Formula *const formulas[AXES],
                        const Field vector[AXES], Error *error) {
  for (int axis = 0; axis < AXES; axis++)
    TRY(prescribe(&(Prescription){prescriber, vector[axis], axis, formulas[axis], NO_AXIS},
                  prescriber->level->owned, error));
  return STATUS_OK;
}

Status prescribe_walls(Prescriber *prescriber, const Case *spec, const Field velocity[AXES],
                       Error *error) {
  const Level *level = prescriber->level;
  for (int component = 0; component < AXES; component++) {
    for (int face = 0; face < AXES * SIDES; face++) {
      const int axis = face / SIDES, side = face % SIDES;
      const Boundary *boundary = spec->face[axis][side];
      if (!boundary || axis == component) continue;
      const Prescription what = {prescriber, velocity[component], component,
                                 boundary->velocity[component], axis};
      TRY(prescribe(&what, level_beyond_wall(level, axis, side), error));
    }
    if (!prescriber->changing) close_wall_faces(level, velocity[component], component);
  }
  return STATUS_OK;
}
