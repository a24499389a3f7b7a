#include "checkpoint/checkpoint_read.h"

#include <inttypes.h>

#include "base/hash.h"
#include "formats/h5fields.h"
#include "measure/digest.h"

static bool require_intact(H5File *h5, bool holds, const char *what) {
  if (h5->status != STATUS_OK) return false;
  return h5_agree(h5, holds ? STATUS_OK
                            : FAIL(h5->error, STATUS_DAMAGED,
                                   "cannot read %s (%s): it is not as it was written",
                                   h5->path.text, what));
}

static bool verify_checksum(H5File *h5, const char *object, uint64_t checksum) {
  uint64_t stored;
  h5_read_attribute(h5, object, "checksum", H5_TYPE_HASH, &stored);
  return require_intact(h5, stored == checksum, object);
}

// Returns NULL after a failure.
static const void *read_checked_array(H5File *h5, const char *name, H5Type type, int64_t *count,
                                      Arena *arena) {
  const void *values = h5_read_array(h5, name, type, count, arena);
  return values &&
                 verify_checksum(h5, name, hash_bytes(0, values, *count * (int64_t)sizeof(int64_t)))
             ? values
             : NULL;
}

static void check_format(H5File *h5) {
  int64_t format;
  h5_read_attribute(h5, "/", "format_version", H5_TYPE_INTEGER, &format);
  if (format > CHECKPOINT_FORMAT && h5->status == STATUS_OK)
    h5_agree(h5, FAIL(h5->error, STATUS_BAD_INPUT,
                      "%s has format version %" PRId64 ", but this flowsolve reads only up to "
                      "version %d: use a newer one",
                      h5->path.text, format, CHECKPOINT_FORMAT));
}

static void read_grid(H5File *h5, Grid *grid, Arena *arena) {
  int64_t count;
  const int64_t *periodic = h5_read_array(h5, "grid/periodic", H5_TYPE_INTEGER, &count, arena);
  if (!require_intact(h5, count == AXES, "grid/periodic") || !periodic) return;
  for (int axis = 0; axis < AXES; axis++) {
    const Path name = path_of("grid/%c", AXIS_NAMES[axis]);
    double *nodes = h5_read_array(h5, name.text, H5_TYPE_DOUBLE, &count, arena);
    grid->axis[axis] = (GridAxis){count - 1, nodes, periodic[axis] != 0};
  }
}

Status checkpoint_read_header(CheckpointHeader *header, const World *world, const char *path,
                              Arena *arena, Error *error) {
  *header = (CheckpointHeader){0};
  H5File h5;
  h5_open(&h5, world, path, error);
  check_format(&h5);
  h5_read_attribute(&h5, "/", "step", H5_TYPE_INTEGER, &header->step);
  h5_read_attribute(&h5, "/", "time", H5_TYPE_DOUBLE, &header->time);
  h5_read_attribute(&h5, "run", "halo_exchanges", H5_TYPE_INTEGER, &header->traffic.exchanges);
  h5_read_attribute(&h5, "run", "halo_bytes", H5_TYPE_INTEGER, &header->traffic.bytes);
  header->problem = h5_read_text(&h5, "problem", arena);
  read_grid(&h5, &header->grid, arena);
  if (h5_has_attribute(&h5, "run", "seed"))
    h5_read_attribute(&h5, "run", "seed", H5_TYPE_HASH, &header->seed);
  const char *resolved = header->resolved = h5_read_text(&h5, "case", arena);
  verify_checksum(&h5, "case", hash_bytes(0, resolved, (int64_t)strlen(resolved)));
  for (int variable = 0; variable < FLOW_VARIABLES + h5_has(&h5, SCALAR_GROUP); variable++) {
    uint64_t checksum;
    h5_read_attribute(&h5,
                      variable < FLOW_VARIABLES
                          ? path_of("state/%s", variable_name(NULL, variable)).text
                          : SCALAR_GROUP,
                      "checksum", H5_TYPE_HASH, &checksum);
    header->contents = hash_join(header->contents, checksum);
  }
  header->pressure_offset = checkpoint_offset(&h5, variable_name(NULL, PRESSURE));
  if (h5.status == STATUS_OK) verify_checksum(&h5, "/", checkpoint_header_checksum(header));
  return h5_close(&h5);
}

bool checkpoint_is_turbulence(const char *entry) {
  return strncmp(entry, TURBULENCE_STATE, strlen(TURBULENCE_STATE)) == 0;
}

static bool has_all_turbulence(H5File *h5, const State *state) {
  bool has_all = true;
  for (int64_t n = 0; n < state->fields.count; n++) {
    const char *name = state->fields.items[n].name;
    if (checkpoint_is_turbulence(name)) has_all &= h5_has(h5, path_of("state/%s", name).text);
  }
  return has_all;
}

bool checkpoint_has_entry(H5File *h5, const State *state, const char *entry) {
  if (checkpoint_is_turbulence(entry)) return has_all_turbulence(h5, state);
  return strncmp(entry, SCALAR_STATE, strlen(SCALAR_STATE)) != 0 ||
         (h5_has(h5, SCALAR_GROUP) && h5_has(h5, path_of("state/%s", entry).text));
}

double checkpoint_offset(H5File *h5, const char *entry) {
  const Path name = path_of("state/%s", entry);
  double offset = 0;
  if (h5_has_attribute(h5, name.text, "datum"))
    h5_read_attribute(h5, name.text, "datum", H5_TYPE_DOUBLE, &offset);
  return offset;
}

// The field's precision must be able to hold the stored values, and the entry must have their
// offset.
static void read_as_stored(H5File *h5, const Level *level, const StateField *entry) {
  const Path name = path_of("state/%s", entry->name);
  h5_transfer_field(h5, name.text, level, entry->field, entry->staggered);
  if (h5->status == STATUS_OK) verify_checksum(h5, name.text, digest_entry(level, entry));
}

// A staging field is in double precision on the host, so it can hold any stored field.
typedef struct {
  Device host;
  Level level;
  Field field;
  double shift; // This is the stored offset minus the flow's.
  Arena arena;
} StagingField;

// The field gets the same split as `flow_level` and, with as many cells, the same cuts. Call
// staging_close afterwards.
static void staging_open(StagingField *staging, H5File *h5, const Grid *grid,
                         const Level *flow_level) {
  *staging = (StagingField){0};
  LevelShape shape = {.grid = *grid, .partition = flow_level->shape.partition, .halo_depth = 1};
  const Box cells = grid_box(grid), of_flow = grid_box(&flow_level->shape.grid);
  if (h5->status != STATUS_OK) return;
  Status status = device_open(&staging->host, DEVICE_CPU, 0, flow_level->world->threads, h5->error);
  if (status == STATUS_OK && memcmp(cells.hi, of_flow.hi, sizeof cells.hi) != 0)
    status = partition_evenly(&shape.partition, cells.hi, flow_level->shape.partition.parts,
                              &staging->arena, h5->error);
  if (status == STATUS_OK)
    status = level_create(&staging->level, &shape, flow_level->world, &staging->host,
                          &staging->arena, h5->error);
  if (h5_agree(h5, status) && status == STATUS_OK)
    staging->field = level_field(&staging->level, PRECISION_DOUBLE);
}

static void staging_read(StagingField *staging, H5File *h5, const StateField *entry) {
  StateField stored = *entry;
  stored.field = staging->field;
  stored.offset = checkpoint_offset(h5, entry->name);
  staging->shift = stored.offset - entry->offset;
  if (h5->status == STATUS_OK) read_as_stored(h5, &staging->level, &stored);
}

static Status staging_value(const void *context, const int64_t at[AXES], double *value,
                            Error *error) {
  (void)error;
  const StagingField *staging = context;
  *value = ((const double *)staging->field.data)[layout_index(&staging->level.layout, at)] +
           staging->shift;
  return STATUS_OK;
}

static void staging_close(StagingField *staging) {
  device_close(&staging->host);
  arena_release(&staging->arena);
}

void checkpoint_verify_solution(H5File *h5, const Grid *stored, const Flow *flow,
                                const State *state) {
  StagingField staging;
  staging_open(&staging, h5, stored, &flow->domain.level);
  for (int64_t n = 0; n < state->fields.count; n++) {
    const StateField *entry = &state->fields.items[n];
    if (entry->role == STATE_SOLUTION && checkpoint_has_entry(h5, state, entry->name))
      staging_read(&staging, h5, entry);
  }
  staging_close(&staging);
}

void checkpoint_verify_solids(H5File *h5, const Grid *stored, const Level *flow_level) {
  if (!h5_has(h5, "state/" SOLID_STATE)) return;
  StagingField staging;
  staging_open(&staging, h5, stored, flow_level);
  staging_read(&staging, h5, &(StateField){SOLID_STATE, .staggered = NO_AXIS});
  staging_close(&staging);
}

bool checkpoint_has_solids(const CheckpointHeader *header) {
  return strstr(header->resolved, "\n[solid ") != NULL;
}

bool checkpoint_has_scalar(const CheckpointHeader *header, const char *name) {
  return strstr(header->resolved, path_of("\n[scalar %s]\n", name).text) != NULL;
}

// Checksums cover the names in a file, so one that lacks an entry was written without it.
static bool finds_entry(H5File *h5, const char *name, bool is_optional) {
  if (h5_has(h5, name)) return true;
  if (!is_optional && h5->status == STATUS_OK)
    h5_agree(h5, FAIL(h5->error, STATUS_BAD_INPUT,
                      "%s has no %s, which this run needs. Go on with the flowsolve that wrote it",
                      h5->path.text, name));
  return false;
}

static void read_field(H5File *h5, const Level *level, const StateField *entry) {
  const Path name = path_of("state/%s", entry->name);
  if (!finds_entry(h5, name.text, entry->role == STATE_OPTIONAL)) return;
  const bool is_single = h5_is_single(h5, name.text);
  if (checkpoint_offset(h5, entry->name) == entry->offset &&
      (is_single || entry->field.precision == PRECISION_DOUBLE)) {
    read_as_stored(h5, level, entry);
    return;
  }
  StagingField staging;
  staging_open(&staging, h5, &level->shape.grid, level);
  staging_read(&staging, h5, entry);
  if (h5->status == STATUS_OK)
    h5_agree(h5, field_compute(level, entry->field, level_points(level, entry->staggered),
                               staging_value, &staging, h5->error));
  staging_close(&staging);
}

static void read_numbers(H5File *h5, const StateNumbers *entry, Arena *scratch) {
  const Path name = path_of("state/%s", entry->name);
  if (!finds_entry(h5, name.text, entry->role == STATE_OPTIONAL)) return;
  int64_t count;
  const void *values = read_checked_array(
      h5, name.text, entry->reals ? H5_TYPE_DOUBLE : H5_TYPE_INTEGER, &count, scratch);
  if (values && require_intact(h5, count == entry->count, name.text))
    memcpy(entry->reals ? (void *)entry->reals : entry->integers, values,
           (size_t)count * sizeof(int64_t));
}

static Status resize_history(History *history, int64_t rows, Error *error) {
  double *row;
  for (history->rows = 0; history->rows < rows;) TRY(history_extend(history, &row, error));
  return STATUS_OK;
}

static void read_history(H5File *h5, History *history, Arena *scratch) {
  history->rows_left_out = 0;
  if (h5_has_attribute(h5, "history", "rows_left_out"))
    h5_read_attribute(h5, "history", "rows_left_out", H5_TYPE_INTEGER, &history->rows_left_out);
  for (int column = 0; column < history->columns; column++) {
    const Path name = path_of("history/%s", history->names[column]);
    if (!finds_entry(h5, name.text, false)) return;
    int64_t rows;
    const double *values = read_checked_array(h5, name.text, H5_TYPE_DOUBLE, &rows, scratch);
    if (values && column == 0) h5_agree(h5, resize_history(history, rows, h5->error));
    if (!values || !require_intact(h5, rows == history->rows, name.text)) return;
    for (int64_t row = 0; row < rows; row++)
      history->values[row * history->columns + column] = values[row];
  }
}

Status checkpoint_read_state(const char *path, Flow *flow, History *history, const State *state,
                             Error *error) {

  Arena scratch = {0};
  H5File h5;
  h5_open(&h5, flow->domain.level.world, path, error);
  h5_read_attribute(&h5, "/", "step", H5_TYPE_INTEGER, &flow->solution.step);
  h5_read_attribute(&h5, "/", "time", H5_TYPE_DOUBLE, &flow->solution.time);
  for (int n = 0; n < state->fields.count; n++)
    if (history ? checkpoint_stores_role(flow, state->fields.items[n].role)
                : state->fields.items[n].role == STATE_SOLUTION &&
                      checkpoint_has_entry(&h5, state, state->fields.items[n].name))
      read_field(&h5, &flow->domain.level, &state->fields.items[n]);
  for (int n = 0; n < state->numbers.count; n++)
    if (history ? checkpoint_stores_role(flow, state->numbers.items[n].role)
                : state->numbers.items[n].role == STATE_SOLUTION)
      read_numbers(&h5, &state->numbers.items[n], &scratch);
  if (history) read_history(&h5, history, &scratch);
  arena_release(&scratch);
  return h5_close(&h5);
}
