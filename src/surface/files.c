#include "surface/files.h"

#include "case/output_fields.h"
#include "formats/xdmf.h"
#include "output/file_names.h"

#define SHEAR_NAME "wall_shear_stress"
#define Y_PLUS_NAME "y_plus"

static Path scalar_name(const Case *config, int scalar) {
  const char *name = config->scalars.items[scalar].name;
  const bool is_taken = strcmp(name, SHEAR_NAME) == 0 || strcmp(name, Y_PLUS_NAME) == 0;
  return path_of("%s%s", is_taken ? "scalar." : "", name);
}

static Path flux_name(const Case *config, int scalar) {
  return path_of("flux.%s", config->scalars.items[scalar].name);
}

static void append_frame(Text *text, const Case *config, SeriesFrame frame, XdmfMesh mesh) {
  mesh.file = frame.file.text;
  xdmf_begin_mesh(text, mesh, frame.time);
  xdmf_add_point_values(text, mesh, "pressure", 1);
  xdmf_add_point_values(text, mesh, SHEAR_NAME, AXES);
  if (surface_has_y_plus(config)) xdmf_add_point_values(text, mesh, Y_PLUS_NAME, 1);
  for (int n = 0; n < config->scalars.count; n++) {
    xdmf_add_point_values(text, mesh, scalar_name(config, n).text, 1);
    xdmf_add_point_values(text, mesh, flux_name(config, n).text, 1);
  }
  xdmf_end_frame(text);
}

static bool describe_stored(const void *config, Text *text, SeriesFrame frame, H5File *h5) {
  XdmfMesh mesh;
  h5_read_attribute(h5, "/", "points", H5_TYPE_INTEGER, &mesh.points);
  h5_read_attribute(h5, "/", "triangles", H5_TYPE_INTEGER, &mesh.triangles);
  append_frame(text, config, frame, mesh);
  return true;
}

Status surface_files_open(SurfaceFiles *files, JobQueue *queue, const char *output,
                          const WallSampler *sampler, SolidSet *solid_set, Arena *arena,
                          Error *error) {
  const Flow *flow = sampler->loads->flow;
  const Case *config = flow->config;
  *files = (SurfaceFiles){sampler, solid_set};
  files->series = arena_alloc(arena, config->surfaces.count, sizeof *files->series, error);
  TRY(world_agree(flow->domain.level.world, files->series ? STATUS_OK : STATUS_SYSTEM, error));
  for (int n = 0; files->series && n < config->surfaces.count; n++) {
    if (!case_writes_surface(config, n)) continue;
    files->series[n] =
        series_create(flow, queue, output, SURFACE_FOLDER, config->surfaces.items[n].name);
    TRY(series_open(&files->series[n], flow->solution.step - 1, describe_stored, config, error));
  }
  return STATUS_OK;
}

// Only rank 0 has the values.
static void write_rows(H5File *h5, const char *name, H5Type type, int64_t rows, int columns,
                       void *values) {
  const H5Shape shape = {columns > 1 ? 2 : 1, {(hsize_t)rows, (hsize_t)columns}};
  h5_write_from_first_rank(h5, name, type, shape, values);
}

static void write_fields(H5File *h5, const Case *config, SurfaceFields *fields, XdmfMesh mesh) {
  const int64_t count = mesh.points;
  h5_write_attribute(h5, "/", "points", H5_TYPE_INTEGER, &mesh.points, 1);
  h5_write_attribute(h5, "/", "triangles", H5_TYPE_INTEGER, &mesh.triangles, 1);
  h5_write_attribute(h5, "/", "adjustment", H5_TYPE_DOUBLE, &fields->adjustment, 1);
  h5_add_group(h5, "grid");
  write_rows(h5, "grid/points", H5_TYPE_DOUBLE, count, AXES, fields->mesh.points.items);
  write_rows(h5, "grid/triangles", H5_TYPE_INTEGER, mesh.triangles, 3,
             fields->mesh.triangles.items);
  write_rows(h5, "pressure", H5_TYPE_DOUBLE, count, 1, fields->pressure);
  write_rows(h5, SHEAR_NAME, H5_TYPE_DOUBLE, count, AXES, fields->shear);
  if (surface_has_y_plus(config))
    write_rows(h5, Y_PLUS_NAME, H5_TYPE_DOUBLE, count, 1, fields->y_plus);
  for (int n = 0; n < config->scalars.count; n++) {
    write_rows(h5, scalar_name(config, n).text, H5_TYPE_DOUBLE, count, 1,
               fields->scalars ? fields->scalars + n * count : NULL);
    write_rows(h5, flux_name(config, n).text, H5_TYPE_DOUBLE, count, 1,
               fields->fluxes ? fields->fluxes + n * count : NULL);
  }
}

static Status write_frame(Series *series, SurfaceFields *fields, Error *error) {
  const Flow *flow = series->flow;
  const World *world = flow->domain.level.world;
  int64_t counts[] = {fields->mesh.points.count, fields->mesh.triangles.count};
  world_broadcast(world, counts, sizeof counts);
  world_broadcast(world, &fields->adjustment, sizeof fields->adjustment);
  const XdmfMesh mesh = {.points = counts[0], .triangles = counts[1]};
  if (mesh.triangles == 0 || series_is_current(series)) return STATUS_OK;
  H5File h5;
  TRY(series_begin_frame(series, &h5, error));
  write_fields(&h5, flow->config, fields, mesh);
  append_frame(&series->index, flow->config, series_present_frame(series), mesh);
  return series_end_frame(series, &h5, error);
}

// What the run reports of all surfaces, and where they go.
typedef struct {
  SurfaceFiles *files;
  const Flow *flow;
  const Load *loads;
  const double *scalar_flows;
  Error *error;
} Writer;

static Status find_fields(const Writer *writer, int surface, SurfaceFields *fields) {
  const Reported reported = {&writer->loads[surface],
                             writer->scalar_flows + (int64_t)surface * writer->flow->scalars.count};
  return surface_fields_find(fields, writer->files->sampler, writer->files->solid_set, surface,
                             reported, writer->error);
}

static Status write_patch(const Writer *writer, int surface, SurfaceFields *patch,
                          SurfaceFields *whole) {
  const Flow *flow = writer->flow;
  TRY(find_fields(writer, surface, patch));
  TRY(write_frame(&writer->files->series[surface], patch, writer->error));
  if (boundary_is_permeable(flow->config->surfaces.items[surface].boundary)) return STATUS_OK;
  return ON_FIRST_RANK(
      flow->domain.level.world,
      surface_fields_append(whole, patch, flow->config->scalars.count, writer->error),
      writer->error);
}

static Status write_solid(const Writer *writer, int surface, SurfaceFields *whole) {
  const Case *config = writer->flow->config;
  TRY(find_fields(writer, surface, whole));
  for (int n = 0; n < config->surfaces.count; n++) {
    if (n == surface || config->surfaces.items[n].solid != config->surfaces.items[surface].solid)
      continue;
    SurfaceFields patch;
    const Status status = write_patch(writer, n, &patch, whole);
    surface_fields_release(&patch);
    TRY(status);
  }
  return write_frame(&writer->files->series[surface], whole, writer->error);
}

Status surface_files_write(SurfaceFiles *files, const Load *loads, const double *scalar_flows,
                           Error *error) {
  const Writer writer = {files, files->sampler->loads->flow, loads, scalar_flows, error};
  const Case *config = writer.flow->config;
  for (int n = 0; n < config->surfaces.count; n++) {
    if (!case_writes_surface(config, n) || config->surfaces.items[n].boundary ||
        series_is_current(&files->series[n]))
      continue;
    SurfaceFields whole;
    const Status status = write_solid(&writer, n, &whole);
    surface_fields_release(&whole);
    TRY(status);
  }
  return STATUS_OK;
}

void surface_files_release(SurfaceFiles *files) {
  for (int n = 0; files->series && n < files->sampler->loads->flow->config->surfaces.count; n++)
    series_release(&files->series[n]);
}
