#include "output/history.h"

static Status add_columns(History *history, const char *words, Arena *arena, Error *error) {
  for (Span rest = span_of(words); rest.length > 0;) {
    const Span name = span_take_word(&rest);
    history->names[history->columns] = arena_string(arena, name.start, name.length, error);
    if (!history->names[history->columns++]) return STATUS_SYSTEM;
  }
  return STATUS_OK;
}

Status history_create(History *history, const Case *config, Arena *arena, Error *error) {
  enum { MAX_FIXED_COLUMNS = 16 };
  const bool is_steady = case_is_steady(config);
  *history = (History){(const char **)arena_alloc(
      arena, MAX_FIXED_COLUMNS + config->equations.count, sizeof(char *), error)};
  if (!history->names) return STATUS_SYSTEM;
  TRY(add_columns(history, "step time dt kinetic_energy max_divergence", arena, error));
  if (is_steady)
    TRY(add_columns(history, "residual_u residual_v residual_w residual_continuity", arena, error));
  for (int n = 0; n < config->equations.count && is_steady; n++)
    TRY(add_columns(history, path_of("residual_%s", config->equations.items[n].name).text, arena,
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
                   const StepReport *report, Error *error) {
  double *row;
  TRY(history_extend(history, &row, error));
  *row++ = (double)flow->solution.step;
  *row++ = flow->solution.time;
  *row++ = flow->solution.dt;
  *row++ = totals->kinetic_energy;
  *row++ = totals->max_divergence;
  if (case_is_steady(flow->config)) {
    for (int axis = 0; axis < AXES; axis++) *row++ = report->momentum[axis];
    *row++ = report->continuity;
    for (int n = 0; n < flow->scalars.count; n++) *row++ = report->scalars[n];
    *row++ = report->error;
  } else {
    *row++ = report->courant;
  }
  for (int axis = 0; axis < AXES; axis++) *row++ = flow->solution.driving_acceleration[axis];
  return STATUS_OK;
}

History history_tail(const History *history, int64_t rows) {
  History view = *history;
  view.rows = min_int(rows, history->rows);
  view.rows_left_out = history->rows - view.rows;
  view.values += view.rows_left_out * history->columns;
  return view;
}

static bool parse_row(Span line, int columns, double *row) {
  for (int column = 0; column < columns; column++) {
    const Span cell = span_trimmed(span_take_until(&line, ","));
    char *end;
    row[column] = strtod(cell.start, &end);
    if (cell.length == 0 || end != span_end(cell)) return false;
  }
  return line.length == 0;
}

static bool rows_are_equal(const double *one, const double *other, int columns) {
  for (int column = 0; column < columns; column++)
    if (one[column] != other[column] && !(isnan(one[column]) && isnan(other[column]))) return false;
  return true;
}

// Fills `whole` with the table's earlier rows and then the history's. It stops early if the two do
// not join up.
static Status join_rows(History *whole, Span table, const History *history, Error *error) {
  const int columns = history->columns;
  double *row = NULL;
  span_take_line(&table);
  while (whole->rows <= history->rows_left_out) {
    TRY(history_extend(whole, &row, error));
    if (!parse_row(span_take_line(&table), columns, row)) return STATUS_OK;
  }
  if (!row || !rows_are_equal(row, history->values, columns)) return STATUS_OK;
  for (int64_t n = 1; n < history->rows; n++) {
    TRY(history_extend(whole, &row, error));
    memcpy(row, history->values + n * columns, (size_t)columns * sizeof *row);
  }
  return STATUS_OK;
}

Status history_restore(History *history, const char *table, Error *error) {
  History whole = {history->names, history->columns};
  const Status status = join_rows(&whole, span_of(table), history, error);
  if (status == STATUS_OK && whole.rows == history->rows_left_out + history->rows) {
    history_release(history);
    *history = whole;
  } else {
    history_release(&whole);
  }
  return status;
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
