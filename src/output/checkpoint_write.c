#include <inttypes.h>

#include "base/version.h"
#include "measure/digest.h"
#include "output/checkpoint.h"
#include "output/folder.h"
#include "output/ownership.h"
#include "output/store_fields.h"
#include "output/xdmf.h"

uint64_t checkpoint_header_checksum(const CheckpointHeader *header) {
  uint64_t hash = hash_join(hash_join(0, (uint64_t)header->step), (uint64_t)bits_of(header->time));
  hash = hash_bytes(hash, header->problem, (int64_t)strlen(header->problem));
  for (const GridAxis *axis = header->grid.axis; axis < header->grid.axis + AXES; axis++)
    hash = hash_bytes(hash_join(hash, axis->periodic), axis->nodes,
                      (axis->cells + 1) * (int64_t)sizeof(double));
  return hash_bytes(hash, &header->traffic, sizeof header->traffic);
}

bool checkpoint_holds(const Flow *flow, StateRole role) {
  return role != STATE_AVERAGE || flow->time > flow->spec->statistics.start;
}

static void write_checksum(Store *store, const char *object, uint64_t checksum) {
  store_write_attribute(store, object, "checksum", STORED_HASH, &checksum, 1);
}

static void write_checked_list(Store *store, const char *name, StoredType type, const void *values,
                               int64_t count) {
  store_write_list(store, name, type, values, count);
  write_checksum(store, name, hash_bytes(0, values, count * (int64_t)sizeof(int64_t)));
}

static void write_header(Store *store, const Flow *flow, const CheckpointHeader *header) {
  store_write_attribute(store, "/", "format_version", STORED_INTEGER, &(int64_t){CHECKPOINT_FORMAT},
                        1);
  store_write_attribute(store, "/", "step", STORED_INTEGER, &header->step, 1);
  store_write_attribute(store, "/", "time", STORED_DOUBLE, &header->time, 1);
  write_checksum(store, "/", checkpoint_header_checksum(header));
  const Text *resolved = &flow->spec->resolved;
  store_write_text(store, "case", text_string(resolved));
  write_checksum(store, "case", hash_bytes(0, text_string(resolved), (int64_t)resolved->length));
  store_write_text(store, "problem", header->problem);
  store_write_grid(store, &header->grid);
  int64_t periodic[AXES];
  for (int axis = 0; axis < AXES; axis++) periodic[axis] = header->grid.axis[axis].periodic;
  store_write_list(store, "grid/periodic", STORED_INTEGER, periodic, AXES);
}

static void write_run(Store *store, const Level *level, const CheckpointHeader *header) {
  const HaloTraffic traffic = header->traffic;
  const int *parts = level->shape.partition.parts;
  store_add_group(store, "run");
  store_write_label(store, "run", "version", FLOWSOLVE_VERSION);
  store_write_label(store, "run", "device", level->device->kind == DEVICE_GPU ? "gpu" : "cpu");
  store_write_attribute(store, "run", "ranks", STORED_INTEGER, &(int64_t){level->world->ranks}, 1);
  store_write_attribute(store, "run", "split", STORED_INTEGER,
                        (int64_t[]){parts[0], parts[1], parts[2]}, AXES);
  store_write_attribute(store, "run", "halo_exchanges", STORED_INTEGER, &traffic.exchanges, 1);
  store_write_attribute(store, "run", "halo_bytes", STORED_INTEGER, &traffic.bytes, 1);
  if (header->seed) store_write_attribute(store, "run", "seed", STORED_HASH, &header->seed, 1);
}

// Returns its checksum.
static uint64_t write_field(Store *store, const Level *level, const StateField *entry) {
  const Path name = path_of("state/%s", entry->name);
  store_move_field(store, name.text, level, entry->field, entry->staggered);
  if (entry->datum != 0)
    store_write_attribute(store, name.text, "datum", STORED_DOUBLE, &entry->datum, 1);
  const uint64_t checksum = digest_entry(level, entry);
  write_checksum(store, name.text, checksum);
  return checksum;
}

static void write_digest(Store *store, const Flow *flow, uint64_t digest) {
  char digits[2 * sizeof digest + 1];
  snprintf(digits, sizeof digits, "%016" PRIx64, digest);
  store_write_label(store, "/", "digest", digits);
  if (flow->scalars.count > 0) write_checksum(store, SCALAR_GROUP, digest);
}

// Only readers need this: the pressure's datum applies in the regions that reach an outlet.
static void write_regions(Store *store, const Flow *flow) {
  if (flow->spec->pressure_datum == 0 || flow->spec->solids.count == 0) return;
  write_field(store, &flow->level,
              &(StateField){"region", .field = flow->conditions.region, .staggered = NO_AXIS});
  if (store->status != STATUS_OK) return;
  const int64_t count = flow->survey.regions.count;
  Arena scratch = {0};
  int64_t *has_outlet = arena_take(&scratch, count, sizeof *has_outlet, store->error);
  if (store_agree(store, has_outlet ? STATUS_OK : STATUS_SYSTEM) && has_outlet) {
    for (int64_t n = 0; n < count; n++) has_outlet[n] = flow->survey.regions.items[n].has_outlet;
    write_checked_list(store, "state/region_has_outlet", STORED_INTEGER, has_outlet, count);
  }
  arena_release(&scratch);
}

// The digest comes from the checksums, so that each field is hashed only once.
static void write_state(Store *store, const Flow *flow) {
  const State *state = &flow->state;
  store_add_group(store, "state");
  if (flow->scalars.count > 0) store_add_group(store, SCALAR_GROUP);
  uint64_t of_fields = 0;
  for (int n = 0; n < state->fields.count; n++) {
    const StateField *entry = &state->fields.items[n];
    if (!checkpoint_holds(flow, entry->role)) continue;
    const uint64_t checksum = write_field(store, &flow->level, entry);
    if (entry->role == STATE_SOLUTION) of_fields = hash_join(of_fields, checksum);
  }
  write_digest(store, flow, digest_with_numbers(of_fields, state));
  for (int n = 0; n < state->numbers.count; n++) {
    const StateNumbers *entry = &state->numbers.items[n];
    if (!checkpoint_holds(flow, entry->role)) continue;
    write_checked_list(store, path_of("state/%s", entry->name).text,
                       entry->reals ? STORED_DOUBLE : STORED_INTEGER,
                       entry->reals ? (void *)entry->reals : entry->integers, entry->count);
  }
}

static void write_history(Store *store, const History *history) {
  store_add_group(store, "history");
  if (history->rows_left_out > 0)
    store_write_attribute(store, "history", "rows_left_out", STORED_INTEGER,
                          &history->rows_left_out, 1);
  if (store->status != STATUS_OK) return;
  Arena scratch = {0};
  double *values = arena_take(&scratch, history->rows, sizeof *values, store->error);
  store_agree(store, values ? STATUS_OK : STATUS_SYSTEM);
  for (int column = 0; column < history->columns && values; column++) {
    for (int64_t row = 0; row < history->rows; row++)
      values[row] = history->values[row * history->columns + column];
    write_checked_list(store, path_of("history/%s", history->names[column]).text, STORED_DOUBLE,
                       values, history->rows);
  }
  arena_release(&scratch);
}

static Status write_xdmf(const char *folder, const Flow *flow, Error *error) {
  const Case *spec = flow->spec;
  const Path data = folder_step_file(folder, flow->step, ".h5");
  Text text = {0};
  xdmf_begin_frame(&text, grid_box(&spec->grid), path_file_name(data.text), flow->time);
  for (int variable = PRESSURE; variable < variable_count(spec); variable++) {
    const char *name = variable > PRESSURE        ? variable_name(spec, variable)
                       : spec->fluid.density == 1 ? "pressure"
                                                  : "pressure_over_density";
    const double datum = variable_datum(spec, variable);
    xdmf_add_attribute(&text, grid_box(&spec->grid), path_file_name(data.text),
                       datum == 0 ? name : path_of("%s%+.9g", name, -datum).text,
                       path_of("state/%s", variable_entry(spec, variable, NULL).text).text, 1,
                       spec->solver.precision);
  }
  xdmf_end_frame(&text);
  const Status status = xdmf_write(folder_step_file(folder, flow->step, ".xmf").text, &text, error);
  text_release(&text);
  return status;
}

static Status make_way(const char *folder, int64_t step, Error *error) {
  TRY(ownership_check(folder_step_file(folder, step, ".h5").text, error));
  TRY(ownership_check(folder_step_file(folder, step, ".xmf").text, error));
  return folder_create(folder, error);
}

Status checkpoint_write(const char *folder, const Flow *flow, const History *history,
                        HaloTraffic earlier, uint64_t seed, Error *error) {
  const World *world = flow->level.world;
  int64_t bytes = world->halo_bytes;
  world_sum(world, &bytes, 1);
  const CheckpointHeader header = {
      flow->step,
      flow->time,
      text_string(&flow->spec->problem),
      flow->spec->grid,
      {earlier.exchanges + world->halo_exchanges, earlier.bytes + bytes},
      seed};
  TRY(ON_FIRST_RANK(world, make_way(folder, flow->step, error), error));
  TRY(ON_FIRST_RANK(world, write_xdmf(folder, flow, error),
                    error)); // A kill then leaves none without.
  Store store;
  store_create(&store, world, folder_step_file(folder, flow->step, ".h5").text, error);
  write_header(&store, flow, &header);
  write_run(&store, &flow->level, &header);
  write_history(&store, history);
  write_state(&store, flow);
  write_regions(&store, flow);
  if (store.status == STATUS_OK) store_agree(&store, device_status(flow->level.device, error));
  const Status status = store_close(&store);
  if (status != STATUS_OK && world->rank == 0 && !path_exists(store.path.text))
    (void)file_remove(folder_step_file(folder, flow->step, ".xmf").text,
                      &(Error){0}); // The first failure is the one to report.
  return status;
}
