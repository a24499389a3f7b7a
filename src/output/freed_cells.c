#include "output/freed_cells.h"

#include "grid/extend.h"
#include "output/regrid.h"

// A face has the later of the kinds of its two cells.
typedef enum { KIND_FLUID, KIND_FREED, KIND_SOLID } Kind;

typedef struct {
  const Flow *flow;
  Device host;
  Level level;        // the flow's, on that device
  Field kinds, known; // the second has one variable's values in the fluid, and NaN elsewhere
  double *values;     // of the rank's cells, as is the next
  bool *wanted;
} Filling;

static void download(const Level *level, Field field, double *values) {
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

static Status save_initial(FreedCells *freed, const Flow *flow, Error *error) {
  const int64_t cells = box_cells(flow->domain.level.owned);
  TRY_ALLOC(&freed->arena, freed->initial, cells * flow->scalars.count, error);
  for (int n = 0; n < flow->scalars.count; n++)
    download(&flow->domain.level, flow->solution.variables[FLOW_VARIABLES + n],
             freed->initial + n * cells);
  return STATUS_OK;
}

Status freed_cells_prepare(FreedCells *freed, const CheckpointHeader *header, const Flow *flow,
                           Error *error) {
  *freed = (FreedCells){0};
  if (!has_any_solids(header, flow)) return STATUS_OK;
  return flow_agree(flow, save_initial(freed, flow, error), error);
}

static Status take_memory(Filling *filling, Arena *arena, Error *error) {
  const Level *like = &filling->flow->domain.level;
  TRY(device_open(&filling->host, DEVICE_CPU, 0, like->world->threads, error));
  TRY(level_create(&filling->level, &like->shape, like->world, &filling->host, arena, error));
  filling->kinds = level_field(&filling->level, PRECISION_DOUBLE);
  filling->known = level_field(&filling->level, PRECISION_DOUBLE);
  TRY_ALLOC(arena, filling->values, box_cells(like->owned), error);
  TRY_ALLOC(arena, filling->wanted, box_cells(like->owned), error);
  return device_status(&filling->host, error);
}

static Status find_kinds(const Filling *filling, const char *path, const CheckpointHeader *header,
                         Error *error) {
  const Flow *flow = filling->flow;
  const Level *level = &filling->level;
  TRY(regrid_find_solid(path, header, level, filling->wanted, error));
  if (flow->config->solids.count > 0)
    download(&flow->domain.level, flow->domain.solid_fraction, filling->values);
  level_fill(level, &filling->kinds, 1, KIND_SOLID);
  FOR_EACH_CELL(at, level->owned) {
    const int64_t n = box_position(level->owned, at);
    if (filling->values[n] < 1)
      *host_value(level, filling->kinds, at) = filling->wanted[n] ? KIND_FREED : KIND_FLUID;
  }
  level_exchange(level, &filling->kinds, 1, 1);
  return STATUS_OK;
}

static Kind kind_at(const Filling *filling, const int64_t at[AXES], int staggered) {
  const Level *level = &filling->level;
  const double own = *host_value(level, filling->kinds, at);
  if (staggered == NO_AXIS) return (Kind)own;
  const Index3 before = level_neighbour(level, at, staggered, SIDE_LOW);
  return (Kind)fmax(own, *host_value(level, filling->kinds, before.at));
}

static Status filled_value(const void *context, const int64_t at[AXES], double *value,
                           Error *error) {
  (void)error;
  const Filling *filling = context;
  *value = *host_value(&filling->level, filling->known, at);
  if (isnan(*value)) *value = filling->values[box_position(filling->level.owned, at)];
  return STATUS_OK;
}

// Points that the fluid does not reach get the values `otherwise` or, without those, stay as they
// are.
static Status fill_variable(const Filling *filling, int variable, const double *otherwise,
                            Error *error) {
  const Flow *flow = filling->flow;
  const Level *level = &filling->level;
  download(&flow->domain.level, flow->solution.variables[variable], filling->values);
  level_fill(level, &filling->known, 1, NAN);
  FOR_EACH_CELL(at, level->owned) {
    const int64_t n = box_position(level->owned, at);
    const Kind kind = kind_at(filling, at, staggering_of(variable));
    if (kind == KIND_FLUID) *host_value(level, filling->known, at) = filling->values[n];
    filling->wanted[n] = kind == KIND_FREED;
    if (otherwise) filling->values[n] = otherwise[n];
  }
  TRY(field_extend(level, filling->known, filling->wanted, error));
  return flow_agree(flow,
                    field_compute(&flow->domain.level, flow->solution.variables[variable],
                                  level->owned, filled_value, filling, error),
                    error);
}

Status freed_cells_fill(FreedCells *freed, const char *path, const CheckpointHeader *header,
                        const Flow *flow, Error *error) {
  if (!freed->initial) return STATUS_OK;
  const int64_t cells = box_cells(flow->domain.level.owned);
  Filling filling = {flow};
  Status status = flow_agree(flow, take_memory(&filling, &freed->arena, error), error);
  if (status == STATUS_OK) status = find_kinds(&filling, path, header, error);
  for (int variable = 0; variable < variable_count(flow->config) && status == STATUS_OK;
       variable++) {
    const int scalar = variable - FLOW_VARIABLES;
    if (scalar >= 0 && !checkpoint_has_scalar(header, variable_name(flow->config, variable)))
      continue;
    status = fill_variable(&filling, variable, scalar < 0 ? NULL : freed->initial + scalar * cells,
                           error);
  }
  device_close(&filling.host);
  return status;
}
