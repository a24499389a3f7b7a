#include "checkpoint/uncovered_cells.h"

#include "checkpoint/checkpoint_read.h"
#include "checkpoint/map_fields.h"
#include "grid/extend.h"

// A face has the higher of the types of its two cells.
typedef enum { TYPE_FLUID, TYPE_UNCOVERED, TYPE_SOLID } CellType;

typedef struct {
  const Flow *flow;
  Device host;
  Level level;        // This is the flow's level on the host.
  Field types, known; // `known` has one variable's values in the fluid, and NaN elsewhere.
  double *values;     // This and `is_uncovered` have an element for each of the rank's cells.
  bool *is_uncovered;
} Extrapolation;

static void download_as_doubles(const Level *level, Field field, double *values) {
  field_download(level, field, level->owned, values);
  if (field.precision == PRECISION_DOUBLE) return;
  for (int64_t n = box_cells(level->owned) - 1; n >= 0; n--) {
    float single;
    memcpy(&single, (const char *)values + (size_t)n * sizeof single, sizeof single);
    values[n] = single;
  }
}

static bool has_any_solids(const CheckpointHeader *header, const Flow *flow) {
  return checkpoint_has_solids(header) || flow->config->solids.count > 0;
}

static Status save_initial(UncoveredCells *uncovered, const Flow *flow, Error *error) {
  const int64_t cells = box_cells(flow->domain.level.owned);
  TRY_ALLOC(&uncovered->arena, uncovered->initial, cells * flow->scalars.count, error);
  for (int n = 0; n < flow->scalars.count; n++)
    download_as_doubles(&flow->domain.level, flow->solution.variables[FLOW_VARIABLES + n],
                        uncovered->initial + n * cells);
  return STATUS_OK;
}

Status uncovered_cells_prepare(UncoveredCells *uncovered, const CheckpointHeader *header,
                               const Flow *flow, Error *error) {
  *uncovered = (UncoveredCells){0};
  if (!has_any_solids(header, flow)) return STATUS_OK;
  return flow_agree(flow, save_initial(uncovered, flow, error), error);
}

static Status allocate_work(Extrapolation *work, Arena *arena, Error *error) {
  const Level *flow_level = &work->flow->domain.level;
  TRY(device_open(&work->host, DEVICE_CPU, 0, flow_level->world->threads, error));
  TRY(level_create(&work->level, &flow_level->shape, flow_level->world, &work->host, arena, error));
  work->types = level_field(&work->level, PRECISION_DOUBLE);
  work->known = level_field(&work->level, PRECISION_DOUBLE);
  TRY_ALLOC(arena, work->values, box_cells(flow_level->owned), error);
  TRY_ALLOC(arena, work->is_uncovered, box_cells(flow_level->owned), error);
  return device_status(&work->host, error);
}

static Status classify_cells(const Extrapolation *work, const char *path,
                             const CheckpointHeader *header, Error *error) {
  const Flow *flow = work->flow;
  const Level *level = &work->level;
  TRY(map_fields_find_solid_cells(path, header, level, work->is_uncovered, error));
  if (flow->config->solids.count > 0)
    download_as_doubles(&flow->domain.level, flow->domain.solid_fraction, work->values);
  level_fill(level, &work->types, 1, TYPE_SOLID);
  FOR_EACH_CELL(at, level->owned) {
    const int64_t n = box_position(level->owned, at);
    if (work->values[n] < 1)
      *host_value(level, work->types, at) = work->is_uncovered[n] ? TYPE_UNCOVERED : TYPE_FLUID;
  }
  level_exchange(level, &work->types, 1, 1);
  return STATUS_OK;
}

static CellType type_at(const Extrapolation *work, const int64_t at[AXES], int staggered) {
  const Level *level = &work->level;
  const double own = *host_value(level, work->types, at);
  if (staggered == NO_AXIS) return (CellType)own;
  const Index3 before = level_neighbour(level, at, staggered, SIDE_LOW);
  return (CellType)fmax(own, *host_value(level, work->types, before.at));
}

static Status filled_value(const void *context, const int64_t at[AXES], double *value,
                           Error *error) {
  (void)error;
  const Extrapolation *work = context;
  *value = *host_value(&work->level, work->known, at);
  if (isnan(*value)) *value = work->values[box_position(work->level.owned, at)];
  return STATUS_OK;
}

// Points that the extrapolation does not reach get the `fallback` values. If that is NULL, they
// keep their own.
static Status fill_variable(const Extrapolation *work, int variable, const double *fallback,
                            Error *error) {
  const Flow *flow = work->flow;
  const Level *level = &work->level;
  download_as_doubles(&flow->domain.level, flow->solution.variables[variable], work->values);
  level_fill(level, &work->known, 1, NAN);
  FOR_EACH_CELL(at, level->owned) {
    const int64_t n = box_position(level->owned, at);
    const CellType type = type_at(work, at, staggering_of(variable));
    if (type == TYPE_FLUID) *host_value(level, work->known, at) = work->values[n];
    work->is_uncovered[n] = type == TYPE_UNCOVERED;
    if (fallback) work->values[n] = fallback[n];
  }
  TRY(field_extend(level, work->known, work->is_uncovered, error));
  return flow_agree(flow,
                    field_compute(&flow->domain.level, flow->solution.variables[variable],
                                  level->owned, filled_value, work, error),
                    error);
}

Status uncovered_cells_fill(UncoveredCells *uncovered, const char *path,
                            const CheckpointHeader *header, const Flow *flow, Error *error) {
  if (!uncovered->initial) return STATUS_OK;
  const int64_t cells = box_cells(flow->domain.level.owned);
  Extrapolation work = {flow};
  Status status = flow_agree(flow, allocate_work(&work, &uncovered->arena, error), error);
  if (status == STATUS_OK) status = classify_cells(&work, path, header, error);
  for (int variable = 0; variable < variable_count(flow->config) && status == STATUS_OK;
       variable++) {
    const int scalar = variable - FLOW_VARIABLES;
    if (scalar >= 0 && !checkpoint_has_scalar(header, variable_name(flow->config, variable)))
      continue;
    status = fill_variable(&work, variable, scalar < 0 ? NULL : uncovered->initial + scalar * cells,
                           error);
  }
  device_close(&work.host);
  return status;
}
