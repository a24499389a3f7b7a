#include "output/frames.h"

#include "output/folder.h"
#include "output/store_fields.h"
#include "output/xdmf.h"

static const struct {
  const char *name;
  Centred kind;
} FIELDS[OUTPUT_FIELDS] = {[OUTPUT_VELOCITY] = {"velocity", CENTRED_VELOCITY},
                           [OUTPUT_PRESSURE] = {"pressure", CENTRED_SCALAR},
                           [OUTPUT_VORTICITY] = {"vorticity", CENTRED_VORTICITY},
                           [OUTPUT_Q] = {"q_criterion", CENTRED_Q},
                           [OUTPUT_EDDY_VISCOSITY] = {"eddy_viscosity", CENTRED_SCALAR},
                           [OUTPUT_SOLID] = {"solid", CENTRED_SCALAR}};

// The frames are in this folder, and the XDMF file beside it has its name.
static Path data_folder(const Frames *frames) {
  return frames->slice ? path_of("%s/" SLICE_FOLDER "/%s", frames->output, frames->slice->name)
                       : path_of("%s/" SNAPSHOT_FOLDER, frames->output);
}

static void add_frame(Frames *frames, int64_t step, double time, const bool holds[OUTPUT_FIELDS]) {
  const Case *spec = frames->flow->spec;
  XdmfAttribute attributes[OUTPUT_FIELDS];
  int count = 0;
  for (int field = 0; field < OUTPUT_FIELDS; field++)
    if (holds[field])
      attributes[count++] = (XdmfAttribute){FIELDS[field].name, FIELDS[field].name,
                                            centred_components(FIELDS[field].kind)};
  Box box = grid_box(&spec->grid);
  if (frames->slice) box.hi[frames->slice->normal] = 1;
  xdmf_add_frame(&frames->listed, box,
                 folder_step_file(path_file_name(data_folder(frames).text), step, ".h5").text,
                 spec->solver.mode == MODE_STEADY ? (double)step : time, attributes, count);
}

static Status write_index(const Frames *frames, Error *error) {
  const Path path = path_of("%s.xmf", data_folder(frames).text);
  return frames->listed.length ? xdmf_write(path.text, &frames->listed, error)
                               : file_remove(path.text, error);
}

// A frame that cannot be read, or is of a slice that has since been turned, stays where it is, and
// out of the index.
static void recall(Frames *frames, int64_t step) {
  Store store;
  Error ignored;
  store_open(&store, frames->flow->level.world,
             folder_step_file(data_folder(frames).text, step, ".h5").text, &ignored);
  double time;
  int64_t normal = 0;
  bool holds[OUTPUT_FIELDS];
  store_read_attribute(&store, "/", "time", STORED_DOUBLE, &time);
  if (frames->slice) store_read_attribute(&store, "/", "normal", STORED_INTEGER, &normal);
  for (int field = 0; field < OUTPUT_FIELDS; field++)
    holds[field] = store_has(&store, FIELDS[field].name);
  if (store_close(&store) == STATUS_OK && (!frames->slice || normal == frames->slice->normal))
    add_frame(frames, step, time, holds);
}

Status frames_open(Frames *frames, const char *output, const Flow *flow, const Slice *slice,
                   int64_t last_step, Error *error) {
  *frames = (Frames){flow, slice, output, {0}};
  const World *world = flow->level.world;
  const Path folder = data_folder(frames);
  Arena scratch = {0};
  StepList list;
  const Status status = folder_list_steps(&list, world, folder.text, &scratch, error);
  for (int64_t n = 0; status == STATUS_OK && n < list.count && list.steps[n] <= last_step; n++)
    recall(frames, list.steps[n]);
  arena_release(&scratch);
  TRY(status);
  TRY(ON_FIRST_RANK(world, write_index(frames, error), error));
  return ON_FIRST_RANK(world, folder_remove_steps(folder.text, last_step + 1, INT64_MAX, error),
                       error);
}

bool frames_are_wanted(const Case *spec) {
  for (int field = 0; field < OUTPUT_FIELDS; field++)
    if (spec->output.fields[field]) return true;
  return false;
}

static void write_plane(Store *store, const Frames *frames, const char *name, CentredView view) {
  const Slice *slice = frames->slice;
  const Level *level = &frames->flow->level;
  if (store->status != STATUS_OK) return;
  Arena scratch = {0};
  Collapsed plane;
  Status status =
      collapse_to_plane(&plane, level, view, slice->normal, slice->at, &scratch, store->error);
  if (status == STATUS_OK) status = device_status(level->device, store->error);
  if (store_agree(store, status))
    store_write_collapsed(store, name, &plane, centred_components(view.kind));
  arena_release(&scratch);
}

static void write_field(Store *store, const Frames *frames, OutputField field) {
  const Flow *flow = frames->flow;
  CentredView view = {FIELDS[field].kind, flow->variables, 1};
  if (field == OUTPUT_PRESSURE)
    view = (CentredView){view.kind, &flow->variables[PRESSURE], flow->spec->fluid.density};
  if (field == OUTPUT_EDDY_VISCOSITY) view.fields = &flow->eddies.viscosity;
  if (field == OUTPUT_SOLID) view.fields = &flow->conditions.solid_share;
  if (frames->slice)
    write_plane(store, frames, FIELDS[field].name, view);
  else
    store_write_centred(store, FIELDS[field].name, &flow->level, view);
}

Status frames_write(Frames *frames, Error *error) {
  const Flow *flow = frames->flow;
  const World *world = flow->level.world;
  const Path folder = data_folder(frames);
  TRY(ON_FIRST_RANK(world, folder_create(folder.text, error), error));
  Store store;
  store_create(&store, world, folder_step_file(folder.text, flow->step, ".h5").text, error);
  store_write_attribute(&store, "/", "step", STORED_INTEGER, &flow->step, 1);
  store_write_attribute(&store, "/", "time", STORED_DOUBLE, &flow->time, 1);
  if (frames->slice)
    store_write_attribute(&store, "/", "normal", STORED_INTEGER, &(int64_t){frames->slice->normal},
                          1);
  else
    store_write_grid(&store, &flow->spec->grid);
  for (OutputField field = 0; field < OUTPUT_FIELDS; field++)
    if (flow->spec->output.fields[field]) write_field(&store, frames, field);
  TRY(store_close(&store));
  add_frame(frames, flow->step, flow->time, flow->spec->output.fields);
  return ON_FIRST_RANK(world, write_index(frames, error), error);
}

void frames_release(Frames *frames) { text_release(&frames->listed); }
