#include "output/snapshots.h"

#include "formats/h5fields.h"
#include "formats/xdmf.h"
#include "output/file_names.h"

#define FOR_EACH_FIELD(field, registry)                                                            \
  for (const RegisteredField *field = (registry)->items;                                           \
       (field) < (registry)->items + (registry)->count; (field)++)

// A single-precision field plus its offset has more digits than single precision can hold.
static Precision precision_of(const Snapshots *snapshots, const RegisteredField *field) {
  return snapshots->slice || field->view.offset.value != 0
             ? PRECISION_DOUBLE
             : snapshots->flow->solution.variables->precision;
}

// Lists the fields that the file `h5` holds or, if it is NULL, the fields that the case asks for.
static void append_frame(Text *text, const Snapshots *snapshots, SeriesFrame frame, H5File *h5) {
  const Case *config = snapshots->flow->config;
  Box box = grid_box(&config->grid);
  if (snapshots->slice) box.hi[snapshots->slice->normal] = 1;
  xdmf_begin_frame(text, box, frame.file.text, frame.time);
  FOR_EACH_FIELD(field, snapshots->registry)
    if (h5 ? h5_has(h5, field->name) : case_writes_field(config, field->name))
      xdmf_add_attribute(text, box, frame.file.text, field->name, field->name,
                         centred_components(field->view.kind), precision_of(snapshots, field));
  xdmf_end_frame(text);
}

// A frame is left out if the slice's normal has changed since it was written.
static bool describe_stored(const void *self, Text *index, SeriesFrame frame, H5File *h5) {
  const Snapshots *snapshots = self;
  int64_t normal = 0;
  if (snapshots->slice) h5_read_attribute(h5, "/", "normal", H5_TYPE_INTEGER, &normal);
  append_frame(index, snapshots, frame, h5);
  return !snapshots->slice || normal == snapshots->slice->normal;
}

Status snapshots_open(Snapshots *snapshots, JobQueue *queue, const char *output, const Flow *flow,
                      const FieldRegistry *registry, const Slice *slice, int64_t last_step,
                      Error *error) {
  *snapshots =
      (Snapshots){.flow = flow,
                  .registry = registry,
                  .slice = slice,
                  .series = slice ? series_create(flow, queue, output, SLICE_FOLDER, slice->name)
                                  : series_create(flow, queue, output, SNAPSHOT_FOLDER, NULL)};
  return series_open(&snapshots->series, last_step, describe_stored, snapshots, error);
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
  Series *series = &snapshots->series;
  if (series_is_current(series)) return STATUS_OK;
  H5File h5;
  TRY(series_begin_frame(series, &h5, error));
  if (snapshots->slice)
    h5_write_attribute(&h5, "/", "normal", H5_TYPE_INTEGER, &(int64_t){snapshots->slice->normal},
                       1);
  else
    h5_write_grid(&h5, &flow->config->grid);
  FOR_EACH_FIELD(field, snapshots->registry)
    if (case_writes_field(flow->config, field->name)) write_field(&h5, snapshots, field);
  append_frame(&series->index, snapshots, series_present_frame(series), NULL);
  return series_end_frame(series, &h5, error);
}

void snapshots_release(Snapshots *snapshots) { series_release(&snapshots->series); }
