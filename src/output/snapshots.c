#include "output/snapshots.h"

#include "formats/h5fields.h"
#include "formats/xdmf.h"
#include "output/archive.h"
#include "output/folder.h"
#include "output/ownership.h"

#define FOR_EACH_FIELD(field, registry)                                                            \
  for (const RegisteredField *field = (registry)->items;                                           \
       (field) < (registry)->items + (registry)->count; (field)++)

// A single-precision field plus its offset has more digits than single precision can hold.
static Precision precision_of(const Snapshots *snapshots, const RegisteredField *field) {
  return snapshots->slice || field->view.offset.value != 0
             ? PRECISION_DOUBLE
             : snapshots->flow->solution.variables->precision;
}

// The frames lie in this folder, and the index lies beside it, under the same name.
static Path data_folder(const Snapshots *snapshots) {
  return snapshots->slice
             ? path_of("%s/" SLICE_FOLDER "/%s", snapshots->output, snapshots->slice->name)
             : path_of("%s/" SNAPSHOT_FOLDER, snapshots->output);
}

// Lists the fields that the file `h5` holds or, if it is NULL, the fields that the case asks for.
static void append_frame(Text *text, const Snapshots *snapshots, int64_t step, double time,
                         H5File *h5) {
  const Case *config = snapshots->flow->config;
  const Path file = folder_step_file(path_file_name(data_folder(snapshots).text), step, ".h5");
  Box box = grid_box(&config->grid);
  if (snapshots->slice) box.hi[snapshots->slice->normal] = 1;
  xdmf_begin_frame(text, box, file.text, case_is_steady(config) ? (double)step : time);
  FOR_EACH_FIELD(field, snapshots->registry)
    if (h5 ? h5_has(h5, field->name) : case_writes_field(config, field->name))
      xdmf_add_attribute(text, box, file.text, field->name, field->name,
                         centred_components(field->view.kind), precision_of(snapshots, field));
  xdmf_end_frame(text);
}

static Path index_file(const Snapshots *snapshots) {
  return path_of("%s.xmf", data_folder(snapshots).text);
}

static Status write_index(const Snapshots *snapshots, Error *error) {
  const Path path = index_file(snapshots);
  return snapshots->index.length ? xdmf_write(path.text, &snapshots->index, error)
                                 : file_remove(path.text, error);
}

// A frame stays on the disk, but out of the index, if it cannot be read, if another program wrote
// it, or if the slice's normal has changed since.
static void index_stored_frame(Snapshots *snapshots, int64_t step) {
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
  const size_t before = snapshots->index.length;
  append_frame(&snapshots->index, snapshots, step, time, &h5);
  if (h5_close(&h5) != STATUS_OK || (snapshots->slice && normal != snapshots->slice->normal))
    text_truncate(&snapshots->index, before);
  else
    snapshots->last_step = step;
}

static bool is_archived(const Snapshots *snapshots, int64_t step) {
  const World *world = snapshots->flow->domain.level.world;
  bool is_there = world->rank == 0 && archive_has(snapshots->output, step);
  world_broadcast(world, &is_there, sizeof is_there);
  return is_there;
}

// Removes the frames from step `first` on, except the archived ones.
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
                      const FieldRegistry *registry, const Slice *slice, int64_t last_step,
                      Error *error) {
  *snapshots = (Snapshots){
      .flow = flow, .registry = registry, .slice = slice, .output = output, .last_step = -1};
  const World *world = flow->domain.level.world;

  const Path folder = data_folder(snapshots);
  Arena scratch = {0};
  StepList list;
  Status status = folder_list_steps(&list, world, folder.text, &scratch, error);
  for (int64_t n = 0; status == STATUS_OK && n < list.count && list.steps[n] <= flow->solution.step;
       n++)
    if (list.steps[n] <= last_step || is_archived(snapshots, list.steps[n]))
      index_stored_frame(snapshots, list.steps[n]);
  if (status == STATUS_OK) status = ON_FIRST_RANK(world, write_index(snapshots, error), error);
  if (status == STATUS_OK)
    status = ON_FIRST_RANK(world, remove_frames(snapshots, &list, last_step + 1, error), error);
  arena_release(&scratch);
  return status;
}

static void write_slice(H5File *h5, const Snapshots *snapshots, const RegisteredField *field) {
  const Slice *slice = snapshots->slice;
  const Flow *flow = snapshots->flow;
  const Level *level = &flow->domain.level;
  const bool skips_solids = flow->config->solids.count > 0 && field->is_fluid_only;
  if (h5->status != STATUS_OK) return;
  Arena scratch = {0};
  ReducedField plane;
  Status status = plane_reduce_slice(&plane, level, field->view,
                                     skips_solids ? &flow->domain.solid_fraction : NULL,
                                     slice->normal, slice->at, &scratch, h5->error);
  if (status == STATUS_OK) status = device_status(level->device, h5->error);
  if (h5_agree(h5, status))
    h5_write_reduced(h5, field->name, &plane, centred_components(field->view.kind));
  arena_release(&scratch);
}

static void write_field(H5File *h5, const Snapshots *snapshots, const RegisteredField *field) {
  const Flow *flow = snapshots->flow;
  if (snapshots->slice)
    write_slice(h5, snapshots, field);
  else
    h5_write_centred(h5, field->name, &flow->domain.level, field->view,
                     precision_of(snapshots, field));
}

Status snapshots_write(Snapshots *snapshots, Error *error) {
  const Flow *flow = snapshots->flow;
  const World *world = flow->domain.level.world;
  if (flow->solution.step <= snapshots->last_step) return STATUS_OK;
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
  FOR_EACH_FIELD(field, snapshots->registry)
    if (case_writes_field(flow->config, field->name)) write_field(&h5, snapshots, field);
  TRY(h5_close(&h5));
  const size_t written = snapshots->index.length;
  append_frame(&snapshots->index, snapshots, flow->solution.step, flow->solution.time, NULL);
  snapshots->last_step = flow->solution.step;
  return ON_FIRST_RANK(
      world, xdmf_extend(index_file(snapshots).text, &snapshots->index, written, error), error);
}

void snapshots_release(Snapshots *snapshots) { text_release(&snapshots->index); }
