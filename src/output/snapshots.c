#include "output/snapshots.h"

#include "output/folder.h"
#include "output/store_fields.h"
#include "output/xdmf.h"

static const XdmfAttribute ATTRIBUTES[OUTPUT_FIELDS] = {
    [OUTPUT_VELOCITY] = {"velocity", "velocity", AXES},
    [OUTPUT_PRESSURE] = {"pressure", "pressure", 1}};

static Path data_folder(const Snapshots *snapshots) {
  return path_of("%s/" SNAPSHOT_FOLDER, snapshots->output);
}

static void add_frame(Snapshots *snapshots, int64_t step, double time,
                      const bool holds[OUTPUT_FIELDS]) {
  const Case *spec = snapshots->flow->spec;
  XdmfAttribute attributes[OUTPUT_FIELDS];
  int count = 0;
  for (int field = 0; field < OUTPUT_FIELDS; field++)
    if (holds[field]) attributes[count++] = ATTRIBUTES[field];
  xdmf_add_frame(&snapshots->frames, &spec->grid,
                 folder_step_file(SNAPSHOT_FOLDER, step, ".h5").text,
                 spec->solver.mode == MODE_STEADY ? (double)step : time, attributes, count);
}

static Status write_index(const Snapshots *snapshots, Error *error) {
  const Path path = path_of("%s/" FIELDS_FILE, snapshots->output);
  TRY(text_check(&snapshots->frames, error));
  if (snapshots->frames.length == 0) return file_remove(path.text, error);
  Text text = {0};
  xdmf_begin(&text);
  text_append_bytes(&text, snapshots->frames.bytes, snapshots->frames.length);
  xdmf_end(&text);
  const Status status = file_replace(path.text, &text, error);
  text_release(&text);
  return status;
}

// A snapshot that cannot be read stays where it is, and out of the index.
static void recall(Snapshots *snapshots, int64_t step) {
  Store store;
  Error ignored;
  store_open(&store, snapshots->flow->level.world,
             folder_step_file(data_folder(snapshots).text, step, ".h5").text, &ignored);
  double time;
  bool holds[OUTPUT_FIELDS];
  store_read_attribute(&store, "/", "time", STORED_DOUBLE, &time);
  for (int field = 0; field < OUTPUT_FIELDS; field++)
    holds[field] = store_has(&store, ATTRIBUTES[field].dataset);
  if (store_close(&store) == STATUS_OK) add_frame(snapshots, step, time, holds);
}

Status snapshots_open(Snapshots *snapshots, const char *output, const Flow *flow, int64_t last_step,
                      Error *error) {
  *snapshots = (Snapshots){output, flow, {0}};
  const World *world = flow->level.world;
  const Path folder = data_folder(snapshots);
  Arena scratch = {0};
  StepList list;
  const Status status = folder_list_steps(&list, world, folder.text, &scratch, error);
  for (int64_t n = 0; status == STATUS_OK && n < list.count && list.steps[n] <= last_step; n++)
    recall(snapshots, list.steps[n]);
  arena_release(&scratch);
  TRY(status);
  TRY(ON_FIRST_RANK(world, write_index(snapshots, error), error));
  return ON_FIRST_RANK(world, folder_remove_steps(folder.text, last_step + 1, INT64_MAX, error),
                       error);
}

bool snapshots_are_wanted(const Case *spec) {
  for (int field = 0; field < OUTPUT_FIELDS; field++)
    if (spec->output.fields[field]) return true;
  return false;
}

Status snapshots_write(Snapshots *snapshots, Error *error) {
  const Flow *flow = snapshots->flow;
  const World *world = flow->level.world;
  const bool *wanted = flow->spec->output.fields;
  const Path folder = data_folder(snapshots);
  TRY(ON_FIRST_RANK(world, folder_create(folder.text, error), error));
  Store store;
  store_create(&store, world, folder_step_file(folder.text, flow->step, ".h5").text, error);
  store_write_attribute(&store, "/", "step", STORED_INTEGER, &flow->step, 1);
  store_write_attribute(&store, "/", "time", STORED_DOUBLE, &flow->time, 1);
  store_write_grid(&store, &flow->spec->grid);
  if (wanted[OUTPUT_VELOCITY])
    store_write_centred(&store, ATTRIBUTES[OUTPUT_VELOCITY].dataset, &flow->level, flow->variables,
                        AXES, 1);
  if (wanted[OUTPUT_PRESSURE])
    store_write_centred(&store, ATTRIBUTES[OUTPUT_PRESSURE].dataset, &flow->level,
                        &flow->variables[PRESSURE], 1, flow->spec->fluid.density);
  TRY(store_close(&store));
  add_frame(snapshots, flow->step, flow->time, wanted);
  return ON_FIRST_RANK(world, write_index(snapshots, error), error);
}

void snapshots_release(Snapshots *snapshots) { text_release(&snapshots->frames); }
