#include "autogrid/report.h"

#include <inttypes.h>

#include "autogrid/scene.h"
#include "base/elementary.h"
#include "regime/lattice.h"

enum { LATTICE_CELLS = 192, SOLIDS_SHOWN = 8 };

static void describe_axis(const GridAxis *along, char name, Text *text) {
  double widest = 0;
  for (int64_t cell = 0; cell < along->cells; cell++)
    widest = fmax(widest, axis_width(along, cell));
  text_append(text, "grid along %c: %" PRId64 " cell%s from %.6g to %.6g", name, along->cells,
              along->cells == 1 ? "" : "s", along->nodes[0], along->nodes[along->cells]);
  if (widest > (1 + 1e-6) * axis_thinnest(along))
    text_append(text, ", %.3g to %.3g wide, growing by at most %.2g%%\n", axis_thinnest(along),
                widest, 100 * (spacing_largest_growth(along) - 1));
  else
    text_append(text, ", %.3g wide\n", widest);
}

// Of the rays along the stream, the areas that meet fluid, and a solid with fluid on both sides.
static Status describe_blockage(const Scene *scene, Arena *arena, Text *text, Error *error) {
  const int axis = scene->stream.axis;
  Case coarse = *scene->config;
  TRY(lattice_create(&coarse.grid, &scene->config->grid, LATTICE_CELLS, arena, error));
  SolidSet solid_set;
  Status status = solid_set_create(&solid_set, &coarse, error);
  double open = 0, blocked = 0;
  const Box plane = box_with_range(grid_box(&coarse.grid), axis, 0, status == STATUS_OK);
  FOR_EACH_CELL(at, plane) {
    double point[AXES];
    grid_position(&coarse.grid, at, NO_AXIS, point);
    const Trace *trace = lattice_trace(&solid_set, point, axis);
    const int64_t fluid_chords = (trace->crossings.count + 1 + (trace->solid == NO_SOLID)) / 2;
    if (fluid_chords > 0) open += grid_face_area(&coarse.grid, at, axis);
    if (fluid_chords > 1) blocked += grid_face_area(&coarse.grid, at, axis);
  }
  if (status == STATUS_OK && solid_set_status(&solid_set, error) == STATUS_SYSTEM)
    status = STATUS_SYSTEM;
  solid_set_release(&solid_set);
  if (open > 0)
    text_append(text, "blockage: %.2g%%, a frontal area of %.3g in a section of %.3g across %c\n",
                100 * blocked / open, blocked, open, AXIS_NAMES[axis]);
  return status;
}

// The mean skin friction, tau / (rho U^2 / 2). For a plate it is Blasius's or Prandtl's, and for a
// pipe Poiseuille's or Petukhov's; the turbulent one if it is larger and the run has a model.
static double skin_friction(const Case *config, double length) {
  const double reynolds = config->scales.speed * length / config->fluid.viscosity;
  const bool is_plate = config->scales.is_external;
  const double laminar = is_plate ? 1.328 / sqrt(reynolds) : 16 / reynolds;
  if (config->fluid.turbulence == TURBULENCE_NONE || reynolds < 1000) return laminar;
  const double root = 0.79 * logarithm(reynolds) - 1.64;
  return fmax(laminar, is_plate ? 0.074 * power(reynolds, -0.2) : 0.25 / (root * root));
}

// y+ = u_tau y / nu at half a cell from the wall. A stream outside follows the wall for `run`.
static void append_y_plus(const Case *config, const char *name, double width, double run,
                          Text *list) {
  const double length = fmax(config->scales.length, config->scales.is_external ? run : 0);
  const double friction_velocity = config->scales.speed * sqrt(0.5 * skin_friction(config, length));
  const double y_plus = friction_velocity * 0.5 * width / config->fluid.viscosity;
  text_append(list, y_plus >= 100 ? "%s%.0f on %s" : "%s%.2g on %s", list->length ? ", " : "",
              y_plus, name);
}

// The mean width of the cells in a solid's bounds, over the axes across the stream.
static double width_within(const Scene *scene, const Bounds *bounds) {
  double sum = 0, count = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &scene->config->grid.axis[axis];
    if (axis == scene->stream.axis || along->cells == 1) continue;
    const int64_t first = axis_cell_at(along, bounds->lo[axis]);
    const int64_t end = axis_cell_at(along, bounds->hi[axis]) + 1;
    sum += (along->nodes[end] - along->nodes[first]) / (double)(end - first);
    count++;
  }
  return count > 0 ? sum / count : grid_widest_cell(&scene->config->grid);
}

static void describe_y_plus(const Scene *scene, Text *text) {
  const Case *config = scene->config;
  const int stream = scene->stream.axis;
  Text list = {0};
  for (int n = 0; n < config->solids.count && n < SOLIDS_SHOWN; n++) {
    const Bounds inside = bounds_overlap(&scene->solids[n], &scene->given);
    if (!bounds_are_empty(&inside))
      append_y_plus(config, config->solids.items[n].name, width_within(scene, &inside),
                    stream == NO_AXIS ? 0 : bounds_length(&inside, stream), &list);
  }
  for (int n = 0; n < AXES * SIDES && bounds_are_empty(&scene->vessel); n++) {
    const GridAxis *along = &config->grid.axis[n / SIDES];
    const BoxFace *face = &config->faces[n / SIDES][n % SIDES];
    for (int patch = 0; patch < face->patch_count; patch++)
      if (boundary_is_wall(face->patches[patch]))
        append_y_plus(config, face->patches[patch]->name,
                      axis_width(along, n % SIDES == SIDE_LOW ? 0 : along->cells - 1),
                      stream == NO_AXIS ? 0 : config->box.size[stream], &list);
  }
  if (list.length > 0) text_append(text, "expected y+: about %s\n", text_string(&list));
  text->out_of_memory |= list.out_of_memory;
  text_release(&list);
}

Status grid_report(const Case *config, Text *text, Error *error) {
  for (int axis = 0; axis < AXES; axis++)
    describe_axis(&config->grid.axis[axis], AXIS_NAMES[axis], text);
  Case copy = *config;
  Scene scene;
  Arena arena = {0};
  Status status = scene_create(&scene, &copy, &arena, error);
  if (status == STATUS_OK && scene.stream.axis != NO_AXIS && config->solids.count > 0)
    status = describe_blockage(&scene, &arena, text, error);
  if (status == STATUS_OK && config->scales.reynolds > 0 && isfinite(config->scales.reynolds))
    describe_y_plus(&scene, text);
  arena_release(&arena);
  return status == STATUS_OK ? text_check(text, error) : status;
}
