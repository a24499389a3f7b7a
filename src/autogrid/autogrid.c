#include "autogrid/autogrid.h"

#include "autogrid/flat_faces.h"
#include "autogrid/outer_box.h"

// The fine zone reaches this far around a body and behind it, in its thicknesses. In two dimensions
// cells are cheap, and the eddies of a wake last longer.
static const double MARGIN = 0.125, WAKE_IN_3D = 1.5, WAKE_IN_2D = 4, LEAST_MARGIN_CELLS = 2;

// Outside the zones a cell's width is cell_size (1 + distance / length), for a length of so many
// thicknesses. A smaller cell_size thus refines the whole grid in proportion, as Richardson's
// extrapolation requires. Only a coarse grid meets the limit on the growth, ln 1.2.
static const double DOUBLING = 0.25, DOUBLING_IN_WAKE = 0.5, MAX_GROWTH = 0.18;

// A slender body counts as this part of its length thick.
static const double SLENDEREST = 0.125;

static const double MAX_ALONG_AXIS = 0x1p24, MAX_CELLS = 1e12;

typedef struct {
  Scene scene;
  Bounds box;
  bool has_room;
  bool is_flat[AXES];
  double thickness, length; // the largest of anything that has a zone
  Grading axes[AXES];
  Arena arena;
  const char **key;
  Error *error;
} Planner;

// Whether nothing in the case varies along an axis.
static bool is_invariant(const Planner *planner, int axis) {
  const Case *config = planner->scene.config;
  for (int n = 0; n < config->solids.count; n++)
    if (!shape_is_prism(&config->solids.items[n].shape, axis, planner->box.lo[axis],
                        planner->box.hi[axis]))
      return false;
  return !formulas_vary_along(config->formulas, axis);
}

static bool spans_box(const Planner *planner, const Bounds *bounds, int axis) {
  return planner->is_flat[axis] ||
         bounds_length(bounds, axis) >= (1 - 1e-6) * bounds_length(&planner->box, axis);
}

// The lesser width across the stream, of those that do not span the box.
static double thickness_of(const Planner *planner, const Bounds *bounds) {
  const int along = planner->scene.stream.axis;
  double least = INFINITY, longest = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const double length = bounds_length(bounds, axis);
    if (spans_box(planner, bounds, axis)) continue;
    if (axis != along && length > 0) least = fmin(least, length);
    if (axis == along || along == NO_AXIS) longest = fmax(longest, length);
  }
  return isinf(least) ? SLENDEREST * longest : fmax(least, SLENDEREST * longest);
}

// The zone goes on to a wall of the box that is near, since the gap matters to the body's flow.
static void add_zone(Planner *planner, Bounds bounds, bool has_wake) {
  const Scene *scene = &planner->scene;
  const double thickness = thickness_of(planner, &bounds);
  const double margin = fmax(MARGIN * thickness, LEAST_MARGIN_CELLS * scene->config->box.cell_size);
  const bool is_2d = planner->is_flat[0] || planner->is_flat[1] || planner->is_flat[2];
  const double wake = has_wake ? thickness * (is_2d ? WAKE_IN_2D : WAKE_IN_3D) : 0;
  planner->thickness = fmax(planner->thickness, thickness);
  for (int axis = 0; axis < AXES; axis++) {
    if (!planner->is_flat[axis])
      planner->length = fmax(planner->length, bounds_length(&bounds, axis));
    for (int side = 0; side < SIDES; side++) {
      double *end = bounds_side(&bounds, axis, side);
      const double gap = fabs(*bounds_side(&planner->box, axis, side) - *end);
      const bool nears_wall = gap < 0.5 * thickness && scene_face_is_wall(scene, axis, side);
      *end += outward(side) *
              (fmax(margin, wake * scene->stream.towards[axis][side]) + (nears_wall ? gap : 0));
    }
    LIST_ADD(&planner->axes[axis].zones, (Interval){bounds.lo[axis], bounds.hi[axis]});
  }
}

static Status refuse_absent(Planner *planner, const Solid *solid) {
  const bool is_unscaled = solid->shape.kind == SHAPE_STL && solid->shape.scale == 1;
  *planner->key = "around";
  return FAIL(planner->error, STATUS_BAD_INPUT, "no part of [solid %s] lies in the box%s",
              solid->name, is_unscaled ? ". " STL_SCALE_HINT : "");
}

// Adds the zone and the lines of a solid, moved by whole periods if it wraps.
static Status add_solid(Planner *planner, int index, bool is_fine, bool *is_inside) {
  const Case *config = planner->scene.config;
  const Solid *solid = &config->solids.items[index];
  const Bounds bounds = planner->scene.solids[index];
  Bounds reach = planner->box;
  for (int axis = 0; axis < AXES && solid->wrap; axis++) {
    const double period = config->box.periodic[axis] ? config->box.size[axis] : 0;
    reach.lo[axis] -= period;
    reach.hi[axis] += period;
  }
  const Bounds inside = bounds_overlap(&bounds, &reach);
  *is_inside = !bounds_are_empty(&inside);
  if (*is_inside && is_fine) add_zone(planner, inside, !solid->invert);
  for (int axis = 0; axis < AXES; axis++) {
    GridLines *lines = &planner->axes[axis].lines;
    const int64_t first = lines->count;
    TRY(flat_faces_of_shape(lines, &solid->shape, bounds, axis, &reach, config->box.cell_size,
                            planner->error));
    const double period = config->box.size[axis];
    for (int64_t n = first; n < lines->count && solid->wrap && config->box.periodic[axis]; n++)
      lines->items[n].at -= period * floor((lines->items[n].at - planner->box.lo[axis]) / period);
  }
  return STATUS_OK;
}

static Status add_patch_on_solid(Planner *planner, const Boundary *patch) {
  const Case *config = planner->scene.config;
  const Solid *solid = &config->solids.items[patch->solid];
  const Bounds within = bounds_overlap(&planner->scene.solids[patch->solid], &planner->box);
  Bounds bounds = within;
  if (!bounds_are_empty(&within))
    TRY(extent_on_solid(&bounds, patch, &solid->shape, &within, 0.5 * config->box.cell_size,
                        planner->error));
  if (bounds_are_empty(&bounds)) {
    *planner->key = "around";
    return FAIL(planner->error, STATUS_BAD_INPUT,
                "[boundary %s] covers no part of [solid %s] in the box", patch->name, patch->on);
  }
  add_zone(planner, bounds, !solid->invert || boundary_is_inlet(patch));
  return STATUS_OK;
}

static Status add_boundary(Planner *planner, const Boundary *boundary) {
  const bool is_fine = scene_is_around(&planner->scene, boundary->name);
  if (is_fine && boundary->on) return add_patch_on_solid(planner, boundary);
  bool is_inside = false;
  for (int face = 0; face < AXES * SIDES; face++) {
    if (!boundary->faces[face]) continue;
    Bounds bounds;
    TRY(extent_of_patch(&bounds, boundary, planner->box, face / SIDES, face % SIDES,
                        planner->error));
    if (bounds_are_empty(&bounds)) continue;
    is_inside = true;
    if (is_fine) add_zone(planner, bounds, boundary_is_inlet(boundary));
    for (int axis = 0; axis < AXES && boundary->where; axis++)
      flat_edges_of_patch(&planner->axes[axis].lines, boundary->where, bounds, axis,
                          planner->scene.config->box.cell_size);
  }
  if (is_inside || !is_fine) return STATUS_OK;
  *planner->key = "around";
  return FAIL(planner->error, STATUS_BAD_INPUT, "[boundary %s] covers no part of the box's faces",
              boundary->name);
}

// Without `around`, the zones are those of the solids that the box leaves room for.
static Status add_zones_and_lines(Planner *planner) {
  const Case *config = planner->scene.config;
  bool names_solid = false;
  for (int n = 0; n < config->solids.count; n++)
    names_solid |= scene_is_around(&planner->scene, config->solids.items[n].name);
  for (int n = 0; n < config->boundaries.count; n++)
    names_solid |= config->boundaries.items[n].on &&
                   scene_is_around(&planner->scene, config->boundaries.items[n].name);
  for (int n = 0; n < config->solids.count; n++) {
    const char *name = config->solids.items[n].name;
    const bool is_listed = scene_is_around(&planner->scene, name);
    bool is_inside;
    TRY(add_solid(planner, n, is_listed || (planner->has_room && !names_solid), &is_inside));
    if (is_listed && !is_inside) return refuse_absent(planner, &config->solids.items[n]);
  }
  for (int n = 0; n < config->boundaries.count; n++)
    TRY(add_boundary(planner, &config->boundaries.items[n]));
  return STATUS_OK;
}

static Status plan_axis(Planner *planner, int axis, double *cells) {
  const GridSettings *box = &planner->scene.config->box;
  Grading *grading = &planner->axes[axis];
  *cells = planner->is_flat[axis] ? 1 : (double)box->cells[axis];
  if (*cells > 0) return STATUS_OK;
  grading->range = (Interval){planner->box.lo[axis], planner->box.hi[axis]};
  grading->is_periodic = box->periodic[axis];
  grading->width = box->cell_size;
  for (int side = 0; side < SIDES; side++) {
    const double towards = planner->scene.stream.towards[axis][side];
    const double length = planner->thickness * fmax(DOUBLING, DOUBLING_IN_WAKE * towards);
    grading->growth[side] = length > 0 ? fmin(box->cell_size / length, MAX_GROWTH) : MAX_GROWTH;
  }
  if (grading->zones.count == 0) LIST_ADD(&grading->zones, grading->range);
  return grading_plan(grading, cells, planner->error);
}

static Status refuse_coarse(const Planner *planner) {
  const double cell_size = planner->scene.config->box.cell_size;
  const Bounds *fluid =
      bounds_are_empty(&planner->scene.vessel) ? &planner->box : &planner->scene.vessel;
  const Bounds inside = bounds_overlap(fluid, &planner->box);
  double longest = planner->has_room ? planner->length : 0;
  for (int axis = 0; axis < AXES && !planner->has_room; axis++)
    if (!planner->is_flat[axis]) longest = fmax(longest, bounds_length(&inside, axis));
  if (!(longest > 0) || 2 * cell_size <= longest) return STATUS_OK;
  return FAIL(
      planner->error, STATUS_BAD_INPUT,
      "%g is too large: the %s only %g long, and need%s at least two cells. Are both in the "
      "same unit?",
      cell_size, planner->has_room ? "solids are" : "fluid is", longest,
      planner->has_room ? "" : "s");
}

static Status refuse_fine(const Planner *planner, const double cells[AXES]) {
  const Case *config = planner->scene.config;
  if (fmax(fmax(cells[0], cells[1]), cells[2]) <= MAX_ALONG_AXIS &&
      cells[0] * cells[1] * cells[2] <= MAX_CELLS)
    return STATUS_OK;
  bool has_file = false;
  for (int n = 0; n < config->solids.count; n++)
    has_file |= config->solids.items[n].shape.triangles != NULL;
  return FAIL(
      planner->error, STATUS_BAD_INPUT,
      "%g is too small: it gives %.3g x %.3g x %.3g cells in a box of %g x %g x %g, and the "
      "limits are %.0f along an axis and %g in all%s",
      config->box.cell_size, cells[0], cells[1], cells[2], config->box.size[0], config->box.size[1],
      config->box.size[2], MAX_ALONG_AXIS, MAX_CELLS, has_file ? ". " STL_SCALE_HINT : "");
}

static Status place_nodes(Planner *planner, int axis, double cells) {
  Case *config = planner->scene.config;
  const Grading *grading = &planner->axes[axis];
  config->box.cells[axis] = (int64_t)cells;
  if (grading->knots.count == 0 || grading_is_uniform(grading)) return STATUS_OK;
  config->box.spacing[axis].kind = SPACING_GRADED;
  TRY_ALLOC(&config->arena, config->grid.axis[axis].nodes, (int64_t)cells + 1, planner->error);
  grading_place_nodes(grading, config->grid.axis[axis].nodes);
  return STATUS_OK;
}

// A periodic axis along which nothing varies needs one cell in a steady run. A transient flow may
// break that symmetry, so there it has one only if the case gives it no length.
static Status choose_box(Planner *planner) {
  Case *config = planner->scene.config;
  GridSettings *box = &config->box;
  const GridSettings given = *box;
  *planner->key = "size";
  TRY(outer_box_choose(&planner->scene, &planner->has_room, planner->error));
  for (int axis = 0; axis < AXES; axis++) {
    planner->box.lo[axis] = box->origin[axis];
    planner->box.hi[axis] = box->origin[axis] + box->size[axis];
    const bool may_be_flat = box->periodic[axis] && box->cells[axis] == 0 &&
                             (case_is_steady(config) || isnan(given.size[axis]));
    planner->is_flat[axis] = box->cells[axis] == 1 || (may_be_flat && is_invariant(planner, axis));
  }
  *planner->key = "cell_size";
  return STATUS_OK;
}

static Status build(Planner *planner, Case *config) {
  TRY(scene_create(&planner->scene, config, &planner->arena, planner->error));
  TRY(choose_box(planner));
  TRY(add_zones_and_lines(planner));
  TRY(refuse_coarse(planner));
  double cells[AXES];
  for (int axis = 0; axis < AXES; axis++) TRY(plan_axis(planner, axis, &cells[axis]));
  TRY(refuse_fine(planner, cells));
  for (int axis = 0; axis < AXES; axis++) TRY(place_nodes(planner, axis, cells[axis]));
  return STATUS_OK;
}

Status autogrid_build(Case *config, const char **key, Error *error) {
  Planner planner = {.key = key, .error = error};
  *key = "cell_size";
  const Status status = build(&planner, config);
  for (int axis = 0; axis < AXES; axis++) grading_release(&planner.axes[axis]);
  arena_release(&planner.arena);
  return status;
}
