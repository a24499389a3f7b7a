#include "output/history.h"

static Status add_columns(History *history, const char *words, Arena *arena, Error *error) {
  for (Span rest = span_of(words); rest.length > 0;) {
    const Span name = span_take_word(&rest);
    history->names[history->columns] = arena_string(arena, name.start, name.length, error);
    if (!history->names[history->columns++]) return STATUS_SYSTEM;
  }
  return STATUS_OK;
}

Status history_create(History *history, const Case *spec, Arena *arena, Error *error) {
  enum { MOST_FIXED_COLUMNS = 16 };
  const bool is_steady = case_is_steady(spec);
  *history = (History){(const char **)arena_take(arena, MOST_FIXED_COLUMNS + spec->scalars.count,
                                                 sizeof(char *), error)};
  if (!history->names) return STATUS_SYSTEM;
  TRY(add_columns(history, "step time dt kinetic_energy max_divergence", arena, error));
  if (is_steady)
    TRY(add_columns(history, "residual_u residual_v residual_w residual_continuity", arena, error));
  for (int n = 0; n < spec->scalars.count && is_steady; n++)
    TRY(add_columns(history, path_of("residual_%s", spec->scalars.items[n].name).text, arena,
                    error));
  TRY(add_columns(history, is_steady ? "error_estimate" : "courant", arena, error));
  return add_columns(history, "acceleration_x acceleration_y acceleration_z", arena, error);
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
  if (case_is_steady(flow->spec)) {
    for (int axis = 0; axis < AXES; axis++) *row++ = report->momentum[axis];
    *row++ = report->continuity;
    for (int n = 0; n < flow->scalars.count; n++) *row++ = report->scalars[n];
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
