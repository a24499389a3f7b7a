#include "output/history.h"

#define FIRST_COLUMNS "step", "time", "dt", "kinetic_energy", "max_divergence"
#define LAST_COLUMNS "acceleration_x", "acceleration_y", "acceleration_z"

void history_create(History *history, SolverMode mode) {
  *history = mode == MODE_STEADY
                 ? (History){.names = {FIRST_COLUMNS, "residual_u", "residual_v", "residual_w",
                                       "residual_continuity", "error_estimate", LAST_COLUMNS}}
                 : (History){.names = {FIRST_COLUMNS, "courant", LAST_COLUMNS}};
  while (history->names[history->columns]) history->columns++;
}

Status history_extend(History *history, double **row, Error *error) {
  if (history->rows == history->capacity) {
    const int64_t capacity = 2 * history->capacity + 64;
    double *grown = realloc(history->values, (size_t)(capacity * history->columns) * sizeof *grown);
    if (!grown) return FAIL(error, STATUS_SYSTEM, "out of memory for the history");
    history->values = grown;
    history->capacity = capacity;
  }
  *row = history->values + history->rows++ * history->columns;
  return STATUS_OK;
}

Status history_add(History *history, const Flow *flow, const FlowTotals *totals,
                   const Report *report, Error *error) {
  double *row;
  TRY(history_extend(history, &row, error));
  *row++ = (double)flow->step;
  *row++ = flow->time;
  *row++ = flow->dt;
  *row++ = totals->kinetic_energy;
  *row++ = totals->max_divergence;
  if (flow->spec->solver.mode == MODE_STEADY) {
    for (int axis = 0; axis < AXES; axis++) *row++ = report->momentum[axis];
    *row++ = report->continuity;
    *row++ = report->error;
  } else {
    *row++ = report->courant;
  }
  for (int axis = 0; axis < AXES; axis++) *row++ = flow->driving_acceleration[axis];
  return STATUS_OK;
}

void history_drop_after(History *history, int64_t step) {
  while (history->rows > 0 &&
         history->values[(history->rows - 1) * history->columns] > (double)step)
    history->rows--;
}

void history_release(History *history) {
  free(history->values);
  *history = (History){0};
}
