#include "output/snapshots.h"

#include "case/keys.h"
#include "formats/h5fields.h"
#include "formats/xdmf.h"
#include "output/archive.h"
#include "output/folder.h"
#include "output/ownership.h"

// A field is an OutputField or, after those, a scalar.
static int field_count(const Case *config) { return OUTPUT_FIELDS + config->scalars.count; }

static const char *name_of(const Case *config, int field) {
  return field < OUTPUT_FIELDS ? output_field_name((OutputField)field)
                               : config->scalars.items[field - OUTPUT_FIELDS].name;
}

static CentredView view_of(const Flow *flow, int field) {
  switch (field) {
  case OUTPUT_VELOCITY: return (CentredView){CENTRED_VELOCITY, flow->solution.variables, 1};
  case OUTPUT_PRESSURE: return flow_view(flow, flow->solution.variables, PRESSURE);
  case OUTPUT_VORTICITY: return (CentredView){CENTRED_VORTICITY, flow->solution.variables, 1};
  case OUTPUT_Q: return (CentredView){CENTRED_Q, flow->solution.variables, 1};
  case OUTPUT_SOLID: return (CentredView){CENTRED_SCALAR, &flow->domain.solid_fraction, 1};
  case OUTPUT_EDDY_VISCOSITY: return (CentredView){CENTRED_SCALAR, &flow->models.viscosity.eddy, 1};
  default: return flow_view(flow, flow->solution.variables, FLOW_VARIABLES + field - OUTPUT_FIELDS);
  }
}

// With its datum, a single field has more digits than that precision could keep.
static Precision precision_of(const Snapshots *snapshots, int field) {
  const Flow *flow = snapshots->flow;
  return snapshots->slice || view_of(flow, field).offset.value != 0
             ? PRECISION_DOUBLE
             : flow->solution.variables->precision;
}

// The frames are in this folder, and the XDMF file beside it has its name.
static Path data_folder(const Snapshots *snapshots) {
  return snapshots->slice
             ? path_of("%s/" SLICE_FOLDER "/%s", snapshots->output, snapshots->slice->name)
             : path_of("%s/" SNAPSHOT_FOLDER, snapshots->output);
}

// With the fields that the store has or, without one, those that the case asks for.
static void append_frame(Text *text, const Snapshots *snapshots, int64_t step, double time,
                         H5File *h5) {
  const Case *config = snapshots->flow->config;
  const Path file = folder_step_file(path_file_name(data_folder(snapshots).text), step, ".h5");
  Box box = grid_box(&config->grid);
  if (snapshots->slice) box.hi[snapshots->slice->normal] = 1;
  xdmf_begin_frame(text, box, file.text, case_is_steady(config) ? (double)step : time);
  for (int field = 0; field < field_count(config); field++)
    if (h5 ? h5_has(h5, name_of(config, field)) : config->output.fields[field])
      xdmf_add_attribute(text, box, file.text, name_of(config, field), name_of(config, field),
                         centred_components(view_of(snapshots->flow, field).kind),
                         precision_of(snapshots, field));
  xdmf_end_frame(text);
}

static Path index_file(const Snapshots *snapshots) {
  return path_of("%s.xmf", data_folder(snapshots).text);
}

static Status write_index(const Snapshots *snapshots, Error *error) {
  const Path path = index_file(snapshots);
  return snapshots->listed.length ? xdmf_write(path.text, &snapshots->listed, error)
                                  : file_remove(path.text, error);
}

// A frame that cannot be read, is another program's, or is of a slice that has since been turned,
// stays where it is, and out of the index.
static void recall(Snapshots *snapshots, int64_t step) {
  const World *world = snapshots->flow->domain.level.world;
  const Path path = folder_step_file(data_folder(snapshots).text, step, ".h5");
  Error ignored;
  if (ON_FIRST_RANK(world, ownership_check(path.text, &ignored), &ignored) != STATUS_OK) return;
  H5File h5;
  h5_open(&h5, world, path.text, &ignored);
  double time;
  int64_t normal = 0;
  h5_read_attribute(&h5, "/", "time", H5_TYPE_DOUBLE, &time);
  if (snapshots->slice) h5_read_attribute(&h5, "/", "normal", H5_TYPE_INTEGER, &normal);
  const size_t before = snapshots->listed.length;
  append_frame(&snapshots->listed, snapshots, step, time, &h5);
  if (h5_close(&h5) != STATUS_OK || (snapshots->slice && normal != snapshots->slice->normal))
    text_truncate(&snapshots->listed, before);
  else
    snapshots->newest = step;
}

static bool is_archived(const Snapshots *snapshots, int64_t step) {
  const World *world = snapshots->flow->domain.level.world;
  bool is_there = world->rank == 0 && archive_has(snapshots->output, step);
  world_broadcast(world, &is_there, sizeof is_there);
  return is_there;
}

static Status remove_frames(const Snapshots *snapshots, const StepList *list, int64_t first,
                            Error *error) {
  const Path folder = data_folder(snapshots);
  for (const int64_t *step = list->steps; step < list->steps + list->count; step++) {
    if (*step < first || !archive_has(snapshots->output, *step)) continue;
    TRY(folder_remove_steps(folder.text, first, *step - 1, error));
    first = *step + 1;
  }
  return folder_remove_steps(folder.text, first, INT64_MAX, error);
}

Status snapshots_open(Snapshots *snapshots, const char *output, const Flow *flow,
                      const Slice *slice, int64_t last_step, Error *error) {
  *snapshots = (Snapshots){flow, slice, output, .newest = -1};
  const World *world = flow->domain.level.world;

  const Path folder = data_folder(snapshots);
  Arena scratch = {0};
  StepList list;
  Status status = folder_list_steps(&list, world, folder.text, &scratch, error);
  for (int64_t n = 0; status == STATUS_OK && n < list.count && list.steps[n] <= flow->solution.step;
       n++)
    if (list.steps[n] <= last_step || is_archived(snapshots, list.steps[n]))
      recall(snapshots, list.steps[n]);
  if (status == STATUS_OK) status = ON_FIRST_RANK(world, write_index(snapshots, error), error);
  if (status == STATUS_OK)
    status = ON_FIRST_RANK(world, remove_frames(snapshots, &list, last_step + 1, error), error);
  arena_release(&scratch);
  return status;
}

bool snapshots_are_wanted(const Case *config) {
  for (int field = 0; field < field_count(config); field++)
    if (config->output.fields[field]) return true;
  return false;
}

static void write_plane(H5File *h5, const Snapshots *snapshots, int field) {
  const Slice *slice = snapshots->slice;
  const Flow *flow = snapshots->flow;
  const Level *level = &flow->domain.level;
  const CentredView view = view_of(flow, field);
  const bool skips_solids =
      flow->config->solids.count > 0 && (field == OUTPUT_PRESSURE || field >= OUTPUT_FIELDS);
  if (h5->status != STATUS_OK) return;
  Arena scratch = {0};
  ReducedField plane;
  Status status =
      plane_reduce_slice(&plane, level, view, skips_solids ? &flow->domain.solid_fraction : NULL,
                         slice->normal, slice->at, &scratch, h5->error);
  if (status == STATUS_OK) status = device_status(level->device, h5->error);
  if (h5_agree(h5, status))
    h5_write_reduced(h5, name_of(flow->config, field), &plane, centred_components(view.kind));
  arena_release(&scratch);
}

static void write_field(H5File *h5, const Snapshots *snapshots, int field) {
  const Flow *flow = snapshots->flow;
  if (snapshots->slice)
    write_plane(h5, snapshots, field);
  else
    h5_write_centred(h5, name_of(flow->config, field), &flow->domain.level, view_of(flow, field),
                     precision_of(snapshots, field));
}

Status snapshots_write(Snapshots *snapshots, Error *error) {
  const Flow *flow = snapshots->flow;
  const World *world = flow->domain.level.world;
  if (flow->solution.step <= snapshots->newest) return STATUS_OK;
  const Path folder = data_folder(snapshots);
  TRY(ON_FIRST_RANK(world, folder_create(folder.text, error), error));
  const Path path = folder_step_file(folder.text, flow->solution.step, ".h5");
  TRY(ON_FIRST_RANK(world, ownership_check(path.text, error), error));
  H5File h5;
  h5_create(&h5, world, path.text, error);
  h5_write_attribute(&h5, "/", "step", H5_TYPE_INTEGER, &flow->solution.step, 1);
  h5_write_attribute(&h5, "/", "time", H5_TYPE_DOUBLE, &flow->solution.time, 1);
  if (snapshots->slice)
    h5_write_attribute(&h5, "/", "normal", H5_TYPE_INTEGER, &(int64_t){snapshots->slice->normal},
                       1);
  else
    h5_write_grid(&h5, &flow->config->grid);
  for (int field = 0; field < field_count(flow->config); field++)
    if (flow->config->output.fields[field]) write_field(&h5, snapshots, field);
  TRY(h5_close(&h5));
  const size_t written = snapshots->listed.length;
  append_frame(&snapshots->listed, snapshots, flow->solution.step, flow->solution.time, NULL);
  snapshots->newest = flow->solution.step;
  return ON_FIRST_RANK(
      world, xdmf_extend(index_file(snapshots).text, &snapshots->listed, written, error), error);
}

void snapshots_release(Snapshots *snapshots) { text_release(&snapshots->listed); }
