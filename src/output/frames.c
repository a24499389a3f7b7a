#include "output/frames.h"

#include "case/keys.h"
#include "output/archive.h"
#include "output/folder.h"
#include "output/ownership.h"
#include "output/store_fields.h"
#include "output/xdmf.h"

// A field is an OutputField or, after those, a scalar.
static int field_count(const Case *spec) { return OUTPUT_FIELDS + spec->scalars.count; }

static const char *name_of(const Case *spec, int field) {
  return field < OUTPUT_FIELDS ? output_field_name((OutputField)field)
                               : spec->scalars.items[field - OUTPUT_FIELDS].name;
}

static CentredView view_of(const Flow *flow, int field) {
  switch (field) {
  case OUTPUT_VELOCITY: return (CentredView){CENTRED_VELOCITY, flow->variables, 1};
  case OUTPUT_PRESSURE: return flow_view(flow, flow->variables, PRESSURE);
  case OUTPUT_VORTICITY: return (CentredView){CENTRED_VORTICITY, flow->variables, 1};
  case OUTPUT_Q: return (CentredView){CENTRED_Q, flow->variables, 1};
  case OUTPUT_SOLID: return (CentredView){CENTRED_SCALAR, &flow->conditions.solid_share, 1};
  case OUTPUT_EDDY_VISCOSITY: return (CentredView){CENTRED_SCALAR, &flow->eddies.viscosity, 1};
  default: return flow_view(flow, flow->variables, FLOW_VARIABLES + field - OUTPUT_FIELDS);
  }
}

// With its datum, a single field has more digits than that precision could keep.
static Precision precision_of(const Frames *frames, int field) {
  const Flow *flow = frames->flow;
  return frames->slice || view_of(flow, field).datum.value != 0 ? PRECISION_DOUBLE
                                                                : flow->variables->precision;
}

// The frames are in this folder, and the XDMF file beside it has its name.
static Path data_folder(const Frames *frames) {
  return frames->slice ? path_of("%s/" SLICE_FOLDER "/%s", frames->output, frames->slice->name)
                       : path_of("%s/" SNAPSHOT_FOLDER, frames->output);
}

// With the fields that the store has or, without one, those that the case asks for.
static void append_frame(Text *text, const Frames *frames, int64_t step, double time,
                         Store *store) {
  const Case *spec = frames->flow->spec;
  const Path file = folder_step_file(path_file_name(data_folder(frames).text), step, ".h5");
  Box box = grid_box(&spec->grid);
  if (frames->slice) box.hi[frames->slice->normal] = 1;
  xdmf_begin_frame(text, box, file.text, case_is_steady(spec) ? (double)step : time);
  for (int field = 0; field < field_count(spec); field++)
    if (store ? store_has(store, name_of(spec, field)) : spec->output.fields[field])
      xdmf_add_attribute(text, box, file.text, name_of(spec, field), name_of(spec, field),
                         centred_components(view_of(frames->flow, field).kind),
                         precision_of(frames, field));
  xdmf_end_frame(text);
}

static Path index_file(const Frames *frames) { return path_of("%s.xmf", data_folder(frames).text); }

static Status write_index(const Frames *frames, Error *error) {
  const Path path = index_file(frames);
  return frames->listed.length ? xdmf_write(path.text, &frames->listed, error)
                               : file_remove(path.text, error);
}

// A frame that cannot be read, is another program's, or is of a slice that has since been turned,
// stays where it is, and out of the index.
static void recall(Frames *frames, int64_t step) {
  const World *world = frames->flow->level.world;
  const Path path = folder_step_file(data_folder(frames).text, step, ".h5");
  Error ignored;
  if (ON_FIRST_RANK(world, ownership_check(path.text, &ignored), &ignored) != STATUS_OK) return;
  Store store;
  store_open(&store, world, path.text, &ignored);
  double time;
  int64_t normal = 0;
  store_read_attribute(&store, "/", "time", STORED_DOUBLE, &time);
  if (frames->slice) store_read_attribute(&store, "/", "normal", STORED_INTEGER, &normal);
  const size_t before = frames->listed.length;
  append_frame(&frames->listed, frames, step, time, &store);
  if (store_close(&store) != STATUS_OK || (frames->slice && normal != frames->slice->normal))
    text_truncate(&frames->listed, before);
  else
    frames->newest = step;
}

static bool is_archived(const Frames *frames, int64_t step) {
  const World *world = frames->flow->level.world;
  bool is_there = world->rank == 0 && archive_has(frames->output, step);
  world_broadcast(world, &is_there, sizeof is_there);
  return is_there;
}

static Status remove_frames(const Frames *frames, const StepList *list, int64_t first,
                            Error *error) {
  const Path folder = data_folder(frames);
  for (const int64_t *step = list->steps; step < list->steps + list->count; step++) {
    if (*step < first || !archive_has(frames->output, *step)) continue;
    TRY(folder_remove_steps(folder.text, first, *step - 1, error));
    first = *step + 1;
  }
  return folder_remove_steps(folder.text, first, INT64_MAX, error);
}

Status frames_open(Frames *frames, const char *output, const Flow *flow, const Slice *slice,
                   int64_t last_step, Error *error) {
  *frames = (Frames){flow, slice, output, .newest = -1};
  const World *world = flow->level.world;

  const Path folder = data_folder(frames);
  Arena scratch = {0};
  StepList list;
  Status status = folder_list_steps(&list, world, folder.text, &scratch, error);
  for (int64_t n = 0; status == STATUS_OK && n < list.count && list.steps[n] <= flow->step; n++)
    if (list.steps[n] <= last_step || is_archived(frames, list.steps[n]))
      recall(frames, list.steps[n]);
  if (status == STATUS_OK) status = ON_FIRST_RANK(world, write_index(frames, error), error);
  if (status == STATUS_OK)
    status = ON_FIRST_RANK(world, remove_frames(frames, &list, last_step + 1, error), error);
  arena_release(&scratch);
  return status;
}

bool frames_are_wanted(const Case *spec) {
  for (int field = 0; field < field_count(spec); field++)
    if (spec->output.fields[field]) return true;
  return false;
}

static void write_plane(Store *store, const Frames *frames, int field) {
  const Slice *slice = frames->slice;
  const Flow *flow = frames->flow;
  const Level *level = &flow->level;
  const CentredView view = view_of(flow, field);
  const bool skips_solids =
      flow->spec->solids.count > 0 && (field == OUTPUT_PRESSURE || field >= OUTPUT_FIELDS);
  if (store->status != STATUS_OK) return;
  Arena scratch = {0};
  Collapsed plane;
  Status status =
      collapse_to_plane(&plane, level, view, skips_solids ? &flow->conditions.solid_share : NULL,
                        slice->normal, slice->at, &scratch, store->error);
  if (status == STATUS_OK) status = device_status(level->device, store->error);
  if (store_agree(store, status))
    store_write_collapsed(store, name_of(flow->spec, field), &plane, centred_components(view.kind));
  arena_release(&scratch);
}

static void write_field(Store *store, const Frames *frames, int field) {
  const Flow *flow = frames->flow;
  if (frames->slice)
    write_plane(store, frames, field);
  else
    store_write_centred(store, name_of(flow->spec, field), &flow->level, view_of(flow, field),
                        precision_of(frames, field));
}

Status frames_write(Frames *frames, Error *error) {
  const Flow *flow = frames->flow;
  const World *world = flow->level.world;
  if (flow->step <= frames->newest) return STATUS_OK;
  const Path folder = data_folder(frames);
  TRY(ON_FIRST_RANK(world, folder_create(folder.text, error), error));
  const Path path = folder_step_file(folder.text, flow->step, ".h5");
  TRY(ON_FIRST_RANK(world, ownership_check(path.text, error), error));
  Store store;
  store_create(&store, world, path.text, error);
  store_write_attribute(&store, "/", "step", STORED_INTEGER, &flow->step, 1);
  store_write_attribute(&store, "/", "time", STORED_DOUBLE, &flow->time, 1);
  if (frames->slice)
    store_write_attribute(&store, "/", "normal", STORED_INTEGER, &(int64_t){frames->slice->normal},
                          1);
  else
    store_write_grid(&store, &flow->spec->grid);
  for (int field = 0; field < field_count(flow->spec); field++)
    if (flow->spec->output.fields[field]) write_field(&store, frames, field);
  TRY(store_close(&store));
  const size_t written = frames->listed.length;
  append_frame(&frames->listed, frames, flow->step, flow->time, NULL);
  frames->newest = flow->step;
  return ON_FIRST_RANK(world, xdmf_extend(index_file(frames).text, &frames->listed, written, error),
                       error);
}

void frames_release(Frames *frames) { text_release(&frames->listed); }
