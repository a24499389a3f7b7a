#include <inttypes.h>

#include "measure/digest.h"
#include "output/checkpoint.h"
#include "output/store_fields.h"

static bool demand(Store *store, bool holds, const char *what) {
  if (store->status != STATUS_OK) return false;
  return store_agree(store, holds ? STATUS_OK
                                  : FAIL(store->error, STATUS_SYSTEM,
                                         "cannot read %s (%s): it is not as it was written",
                                         store->path.text, what));
}

static bool verify(Store *store, const char *object, uint64_t checksum) {
  uint64_t stored;
  store_read_attribute(store, object, "checksum", STORED_HASH, &stored);
  return demand(store, stored == checksum, object);
}

// NULL after a failure.
static const void *read_checked_list(Store *store, const char *name, StoredType type,
                                     int64_t *count, Arena *arena) {
  const void *values = store_read_list(store, name, type, count, arena);
  return values && verify(store, name, hash_bytes(0, values, *count * (int64_t)sizeof(int64_t)))
             ? values
             : NULL;
}

static void check_format(Store *store) {
  int64_t format;
  store_read_attribute(store, "/", "format_version", STORED_INTEGER, &format);
  if (format > CHECKPOINT_FORMAT && store->status == STATUS_OK)
    store_agree(store,
                FAIL(store->error, STATUS_BAD_INPUT,
                     "%s has format version %" PRId64 ", but this flowsolve reads only up to "
                     "version %d: use a newer one",
                     store->path.text, format, CHECKPOINT_FORMAT));
}

static void read_grid(Store *store, Grid *grid, Arena *arena) {
  int64_t count;
  const int64_t *periodic = store_read_list(store, "grid/periodic", STORED_INTEGER, &count, arena);
  if (!demand(store, count == AXES, "grid/periodic") || !periodic) return;
  for (int axis = 0; axis < AXES; axis++) {
    const Path name = path_of("grid/%c", AXIS_NAMES[axis]);
    double *nodes = store_read_list(store, name.text, STORED_DOUBLE, &count, arena);
    grid->axis[axis] = (GridAxis){count - 1, nodes, periodic[axis] != 0};
  }
}

Status checkpoint_read_header(CheckpointHeader *header, const World *world, const char *path,
                              Arena *arena, Error *error) {
  *header = (CheckpointHeader){0};
  Store store;
  store_open(&store, world, path, error);
  check_format(&store);
  store_read_attribute(&store, "/", "step", STORED_INTEGER, &header->step);
  store_read_attribute(&store, "/", "time", STORED_DOUBLE, &header->time);
  store_read_attribute(&store, "run", "halo_exchanges", STORED_INTEGER, &header->traffic.exchanges);
  store_read_attribute(&store, "run", "halo_bytes", STORED_INTEGER, &header->traffic.bytes);
  header->problem = store_read_text(&store, "problem", arena);
  read_grid(&store, &header->grid, arena);
  if (store_has_attribute(&store, "run", "seed"))
    store_read_attribute(&store, "run", "seed", STORED_HASH, &header->seed);
  const char *resolved = header->resolved = store_read_text(&store, "case", arena);
  if (store_has_attribute(&store, "case", "checksum"))
    verify(&store, "case", hash_bytes(0, resolved, (int64_t)strlen(resolved)));
  for (int variable = 0; variable < FLOW_VARIABLES + store_has(&store, SCALAR_GROUP); variable++) {
    uint64_t checksum;
    store_read_attribute(&store,
                         variable < FLOW_VARIABLES
                             ? path_of("state/%s", variable_name(NULL, variable)).text
                             : SCALAR_GROUP,
                         "checksum", STORED_HASH, &checksum);
    header->contents = hash_join(header->contents, checksum);
  }
  if (store.status == STATUS_OK) verify(&store, "/", checkpoint_header_checksum(header));
  return store_close(&store);
}

bool checkpoint_has(Store *store, const char *entry) {
  return strncmp(entry, SCALAR_STATE, strlen(SCALAR_STATE)) != 0 ||
         (store_has(store, SCALAR_GROUP) && store_has(store, path_of("state/%s", entry).text));
}

double checkpoint_datum(Store *store, const char *entry) {
  const Path name = path_of("state/%s", entry);
  double datum = 0;
  if (store_has_attribute(store, name.text, "datum"))
    store_read_attribute(store, name.text, "datum", STORED_DOUBLE, &datum);
  return datum;
}

// The field must be able to hold the stored values, and the entry must have their datum.
static void read_as_stored(Store *store, const Level *level, const StateField *entry) {
  const Path name = path_of("state/%s", entry->name);
  store_move_field(store, name.text, level, entry->field, entry->staggered);
  if (store->status == STATUS_OK) verify(store, name.text, digest_entry(level, entry));
}

// A double field on the host, which can hold any stored one.
typedef struct {
  Device host;
  Level level;
  Field field;
  double shift; // from its datum to the flow's
  Arena arena;
} Landing;

// It is split as `like` is. Call landing_close afterwards.
static void landing_open(Landing *landing, Store *store, const Grid *grid, const Level *like) {
  *landing = (Landing){0};
  LevelShape shape = {.grid = *grid, .halo_depth = 1};
  if (store->status != STATUS_OK) return;
  Status status = device_open(&landing->host, DEVICE_CPU, 0, like->world->threads, store->error);
  if (status == STATUS_OK)
    status = partition_evenly(&shape.partition, grid_box(grid).hi, like->shape.partition.parts,
                              &landing->arena, store->error);
  if (status == STATUS_OK)
    status = level_create(&landing->level, &shape, like->world, &landing->host, &landing->arena,
                          store->error);
  if (store_agree(store, status) && status == STATUS_OK)
    landing->field = level_field(&landing->level, PRECISION_DOUBLE);
}

static void landing_read(Landing *landing, Store *store, const StateField *entry) {
  StateField stored = *entry;
  stored.field = landing->field;
  stored.datum = checkpoint_datum(store, entry->name);
  landing->shift = stored.datum - entry->datum;
  if (store->status == STATUS_OK) read_as_stored(store, &landing->level, &stored);
}

static Status landing_value(const void *context, const int64_t at[AXES], double *value,
                            Error *error) {
  (void)error;
  const Landing *landing = context;
  *value = ((const double *)landing->field.data)[layout_index(&landing->level.layout, at)] +
           landing->shift;
  return STATUS_OK;
}

static void landing_close(Landing *landing) {
  device_close(&landing->host);
  arena_release(&landing->arena);
}

void checkpoint_verify_solution(Store *store, const Grid *stored, const Flow *flow) {
  Landing landing;
  landing_open(&landing, store, stored, &flow->level);
  for (int64_t n = 0; n < flow->state.fields.count; n++) {
    const StateField *entry = &flow->state.fields.items[n];
    if (entry->role == STATE_SOLUTION && checkpoint_has(store, entry->name))
      landing_read(&landing, store, entry);
  }
  landing_close(&landing);
}

void checkpoint_verify_solids(Store *store, const Grid *stored, const Level *like) {
  if (!store_has(store, "state/" SOLID_STATE)) return;
  Landing landing;
  landing_open(&landing, store, stored, like);
  landing_read(&landing, store, &(StateField){SOLID_STATE, .staggered = NO_AXIS});
  landing_close(&landing);
}

bool checkpoint_has_solids(const CheckpointHeader *header) {
  return strstr(header->resolved, "\n[solid ") != NULL;
}

bool checkpoint_has_scalar(const CheckpointHeader *header, const char *name) {
  return strstr(header->resolved, path_of("\n[scalar %s]\n", name).text) != NULL;
}

static void read_field(Store *store, const Level *level, const StateField *entry) {
  const Path name = path_of("state/%s", entry->name);
  if (entry->role == STATE_OPTIONAL && !store_has(store, name.text)) return;
  const bool is_single = store_is_single(store, name.text);
  if (checkpoint_datum(store, entry->name) == entry->datum &&
      (is_single || entry->field.precision == PRECISION_DOUBLE)) {
    read_as_stored(store, level, entry);
    return;
  }
  Landing landing;
  landing_open(&landing, store, &level->shape.grid, level);
  landing_read(&landing, store, entry);
  if (store->status == STATUS_OK)
    store_agree(store, field_compute(level, entry->field, level_points(level, entry->staggered),
                                     landing_value, &landing, store->error));
  landing_close(&landing);
}

static void read_numbers(Store *store, const StateNumbers *entry, Arena *scratch) {
  const Path name = path_of("state/%s", entry->name);
  if (entry->role == STATE_OPTIONAL && !store_has(store, name.text)) return;
  int64_t count;
  const void *values = read_checked_list(
      store, name.text, entry->reals ? STORED_DOUBLE : STORED_INTEGER, &count, scratch);
  if (values && demand(store, count == entry->count, name.text))
    memcpy(entry->reals ? (void *)entry->reals : entry->integers, values,
           (size_t)count * sizeof(int64_t));
}

static Status make_rows(History *history, int64_t rows, Error *error) {
  double *row;
  for (history->rows = 0; history->rows < rows;) TRY(history_extend(history, &row, error));
  return STATUS_OK;
}

static void read_history(Store *store, History *history, Arena *scratch) {
  history->rows_left_out = 0;
  if (store_has_attribute(store, "history", "rows_left_out"))
    store_read_attribute(store, "history", "rows_left_out", STORED_INTEGER,
                         &history->rows_left_out);
  for (int column = 0; column < history->columns; column++) {
    const Path name = path_of("history/%s", history->names[column]);
    int64_t rows;
    const double *values = read_checked_list(store, name.text, STORED_DOUBLE, &rows, scratch);
    if (values && column == 0) store_agree(store, make_rows(history, rows, store->error));
    if (!values || !demand(store, rows == history->rows, name.text)) return;
    for (int64_t row = 0; row < rows; row++)
      history->values[row * history->columns + column] = values[row];
  }
}

Status checkpoint_read_state(const char *path, Flow *flow, History *history, Error *error) {
  const State *state = &flow->state;
  Arena scratch = {0};
  Store store;
  store_open(&store, flow->level.world, path, error);
  store_read_attribute(&store, "/", "step", STORED_INTEGER, &flow->step);
  store_read_attribute(&store, "/", "time", STORED_DOUBLE, &flow->time);
  for (int n = 0; n < state->fields.count; n++)
    if (history ? checkpoint_holds(flow, state->fields.items[n].role)
                : state->fields.items[n].role == STATE_SOLUTION &&
                      checkpoint_has(&store, state->fields.items[n].name))
      read_field(&store, &flow->level, &state->fields.items[n]);
  for (int n = 0; n < state->numbers.count; n++)
    if (history ? checkpoint_holds(flow, state->numbers.items[n].role)
                : state->numbers.items[n].role == STATE_SOLUTION)
      read_numbers(&store, &state->numbers.items[n], &scratch);
  if (history) read_history(&store, history, &scratch);
  arena_release(&scratch);
  return store_close(&store);
}
