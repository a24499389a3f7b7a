#include "geometry/checks.h"

#include <assert.h>
#include <inttypes.h>

enum { HOLES_SHOWN = 4 };

static void append_bounds(const Bounds *bounds, Text *text) {
  text_append(text, "(%g, %g, %g) to (%g, %g, %g)", bounds->lo[0], bounds->lo[1], bounds->lo[2],
              bounds->hi[0], bounds->hi[1], bounds->hi[2]);
}

static void append_extents(const SolidSet *solid_set, const Body *body, Text *text) {
  if (shape_has_bounds(body->shape)) {
    text_append(text, ". It runs from ");
    append_bounds(&body->bounds, text);
  }
  text_append(text, "%s box runs from ", shape_has_bounds(body->shape) ? ", and the" : ". The");
  append_bounds(&solid_set->box, text);
  text_append(text, "%s\n",
              body->shape->triangles && body->shape->scale == 1 ? ". " STL_SCALE_HINT : "");
}

static bool misses_box(const SolidSet *solid_set, const Solid *solid, const Body *body) {
  for (int axis = 0; axis < AXES; axis++)
    if (!(solid->wrap && solid_set->config->grid.axis[axis].periodic) &&
        (body->bounds.hi[axis] <= solid_set->box.lo[axis] ||
         body->bounds.lo[axis] >= solid_set->box.hi[axis]))
      return true;
  return false;
}

static bool coincides_with_box(const SolidSet *solid_set, const Body *body) {
  for (int axis = 0; axis < AXES; axis++)
    if (fabs(body->bounds.lo[axis] - solid_set->box.lo[axis]) > solid_set->tolerance[axis] ||
        fabs(body->bounds.hi[axis] - solid_set->box.hi[axis]) > solid_set->tolerance[axis])
      return false;
  return true;
}

// A solid that conducts, or that gives a value or a power to one that does, acts without touching
// the fluid.
static bool acts_when_dry(const Case *config, const Solid *solid) {
  for (int n = 0; n < config->equations.count; n++) {
    const ScalarCondition *condition = case_condition(config, n, solid->surface);
    if (condition->conducts ||
        ((condition->value || condition->power) && config->equations.items[n].is_conjugate))
      return true;
  }
  return false;
}

static void report_unwetted(const CutCells *cut_cells, const Solid *solid, const Body *body,
                            Text *warnings) {
  const SolidSet *solid_set = &cut_cells->solid_set;
  if (solid->invert && coincides_with_box(solid_set, body)) return;
  if (acts_when_dry(cut_cells->config, solid) && !misses_box(solid_set, solid, body)) return;
  text_append(warnings, "[solid %s] %s", solid->name,
              misses_box(solid_set, solid, body) ? "misses the domain"
              : cut_cells->regions.count == 0
                  ? "has no surface in any fluid"
                  : "has no surface in the fluid: it misses the domain, is "
                    "hidden, or is thinner than a cell and has vanished");
  append_extents(solid_set, body, warnings);
}

static void report_holes(const Solid *solid, const Body *body, Text *warnings) {
  for (Span rest = span_of(text_string(&body->notes)); rest.length > 0;) {
    const Span line = span_take_line(&rest);
    text_append(warnings, "[solid %s] %.*s\n", solid->name, QUOTED_WHOLE(line));
  }
  const int64_t count = body->mesh.holes.count;
  if (count == 0) return;
  text_append(warnings,
              "[solid %s] has %" PRId64 " hole%s in its surface, now capped:", solid->name, count,
              count == 1 ? "" : "s");
  for (int64_t n = 0; n < count && n < HOLES_SHOWN; n++) {
    const Hole *hole = &body->mesh.holes.items[n];
    text_append(warnings, "%s %" PRId64 " open edges around (%g, %g, %g)", n ? ";" : "",
                hole->edges, hole->centre[0], hole->centre[1], hole->centre[2]);
  }
  text_append(warnings, "%s. If it is a wall of no thickness, set fill = none\n",
              count > HOLES_SHOWN ? "; and smaller ones" : "");
}

// `last_cell` is an entry of CellFlags' `thin`, `missed` or `narrow`.
static void report_thin(const CutCells *cut_cells, int solid, int64_t last_cell, const char *what,
                        const char *outcome, Text *warnings) {
  if (last_cell == 0) return;
  text_append(warnings, "[solid %s] %s than a cell, at ",
              cut_cells->config->solids.items[solid].name, what);
  grid_append_cell(&cut_cells->config->grid, last_cell - 1, warnings);
  text_append(warnings, ". %s\n", outcome);
}

static int64_t last_cell_with_wire(const CutCells *cut_cells, int solid) {
  const WireSet *wires = &cut_cells->solid_set.wires;
  for (int64_t n = wires->cells.count - 1; n >= 0; n--)
    if (wires->items[wires->cells.items[n].wire].solid == solid)
      return 1 + wires->cells.items[n].cell;
  return 0;
}

static void report_thin_parts(const CutCells *cut_cells, const CellFlags *flags, int solid,
                              Text *warnings) {
  static const char THIN[] = "has a part that is thinner";
  const bool is_modelled = solid_models_thin_parts(&cut_cells->config->solids.items[solid]);
  const int64_t wire = last_cell_with_wire(cut_cells, solid);
  report_thin(cut_cells, solid, wire > 0 ? wire : flags->thin[solid], THIN,
              !is_modelled ? "Where it passes between the centres of cells, it fills a whole cell"
              : wire > 0   ? "It is modelled as a wire, within 30%"
                           : "It is modelled as a sheet",
              warnings);
  report_thin(cut_cells, solid, flags->missed[solid], THIN,
              "It lies between the grid's lines, and has vanished; use finer cells there",
              warnings);
  if (flags->finest_slit.margin < 1) return;
  report_thin(cut_cells, solid, flags->narrow[solid], "borders on a gap that is narrower",
              is_modelled ? "It is modelled as a slit, within 30%"
                          : "The flow through it is only a guess",
              warnings);
}

// Counts the wetted cells of each surface, on all ranks.
static void count_wetted(const CutCells *cut_cells, int64_t *wetted) {
  const Case *config = cut_cells->config;
  for (int64_t n = 0; n < cut_cells->cells.count; n++) {
    wetted[config->solids.items[cut_cells->cells.items[n].solid].surface]++;
    wetted[cut_cells->cells.items[n].surface]++;
  }
  for (int face = 0; face < AXES * SIDES; face++) {
    const Box layer = level_boundary_faces(&cut_cells->level, face / SIDES, face % SIDES);
    FOR_EACH_CELL(at, layer)
      wetted[cut_cells_boundary_of(cut_cells, at, face / SIDES)->surface] +=
          cut_cells_aperture(cut_cells, at, face / SIDES) > 0;
  }
  world_sum(cut_cells->level.world, wetted, config->surfaces.count);
}

static void report_all(const CutCells *cut_cells, const CellFlags *flags, const int64_t *wetted,
                       Text *warnings) {
  const Case *config = cut_cells->config;
  for (int n = 0; n < config->solids.count; n++) {
    const Solid *solid = &config->solids.items[n];
    const Body *body = &cut_cells->solid_set.bodies[n];
    report_holes(solid, body, warnings);
    if (wetted[solid->surface] == 0) {
      report_unwetted(cut_cells, solid, body, warnings);
      continue;
    }
    report_thin_parts(cut_cells, flags, n, warnings);
  }
  for (int n = 0; n < config->boundaries.count && cut_cells->regions.count > 0; n++) {
    const Boundary *boundary = &config->boundaries.items[n];
    if (wetted[boundary->surface] == 0 && boundary->on && !boundary_is_permeable(boundary))
      text_append(warnings, "[boundary %s] covers no cell with fluid\n", boundary->name);
  }
}

static Status check_openings(const CutCells *cut_cells, const int64_t *wetted, Error *error) {
  const Case *config = cut_cells->config;
  for (int n = 0; n < config->boundaries.count && cut_cells->regions.count > 0; n++) {
    const Boundary *patch = &config->boundaries.items[n];
    if (!patch->on || !boundary_is_permeable(patch) || wetted[patch->surface] > 0) continue;
    return FAIL(
        error, STATUS_BAD_INPUT,
        "%s: [boundary %s] covers none of the surface of [solid %s] that the fluid wets. It "
        "may lie outside the box, or a later section may take it%s",
        config->path, patch->name, patch->on,
        patch->where ? ". Its `where` must hold on the surface itself, so leave a margin "
                       "for rounding, as in x > 0.999 for an end at x = 1"
                     : "");
  }
  return STATUS_OK;
}

// A wire's conductance follows the flow. It is not put in series with a transfer coefficient, nor
// into the system of the conducting solids.
static Status check_wire_scalars(const Case *config, const Wire *wire, Error *error) {
  const Solid *solid = &config->solids.items[wire->solid];
  for (int n = 0; n < config->scalars.count; n++) {
    const ScalarCondition *condition = case_condition(config, n, (int)wire->surface);
    if (!condition->ambient && !(condition->value && config->equations.items[n].is_conjugate))
      continue;
    return FAIL(error, STATUS_BAD_INPUT,
                "%s: [solid %s] has a wire at (%g, %g, %g), which is too thin for these cells to "
                "take %s.%s%s. Give it a flux or a power, or use finer cells",
                config->path, solid->name, wire->centre[0], wire->centre[1], wire->centre[2],
                condition->ambient ? "transfer" : "value", config->scalars.items[n].name,
                condition->ambient ? "" : " in a case with a solid that conducts");
  }
  return STATUS_OK;
}

static Status refuse_patch_on_wire(const Case *config, const Wire *wire, const Boundary *patch,
                                   Error *error) {
  const Shape *shape = &config->solids.items[wire->solid].shape;
  const bool has_parts = shape->parts.count > 0;
  return FAIL(error, STATUS_BAD_INPUT,
              "%s: [boundary %s] lies on a wire of [solid %s]%s%s, at (%g, %g, %g). A wire is too "
              "thin for these cells to be anything but a wall. Leave it out with %s`where`, or use "
              "finer cells",
              config->path, patch->name, patch->on, has_parts ? ", in its part " : "",
              has_parts ? shape->parts.items[wire->part].name : "", wire->centre[0],
              wire->centre[1], wire->centre[2], has_parts ? "`part` or " : "");
}

// Every rank has all wires.
static Status check_wires(const CutCells *cut_cells, Error *error) {
  const Case *config = cut_cells->config;
  const WireSet *wires = &cut_cells->solid_set.wires;
  for (int64_t n = 0; n < wires->count; n++) {
    const Wire *wire = &wires->items[n];
    const Surface *surface = &config->surfaces.items[wire->surface];
    if (!surface_is_wall(surface))
      return refuse_patch_on_wire(config, wire, surface->boundary, error);
    TRY(check_wire_scalars(config, wire, error));
  }
  return STATUS_OK;
}

// Finds the first plane of faces across the axis that is wholly closed, or else -1.
static Status find_closed_plane(const CutCells *cut_cells, int axis, int64_t *closed,
                                Arena *scratch, Error *error) {
  const Level *level = &cut_cells->level;
  const int64_t planes = cut_cells->config->grid.axis[axis].cells;
  int64_t *is_open = arena_alloc(scratch, planes, sizeof *is_open, error);
  TRY(world_agree(level->world, is_open ? STATUS_OK : STATUS_SYSTEM, error));
  assert(is_open);
  FOR_EACH_CELL(at, level->owned) is_open[at[axis]] |= cut_cells_aperture(cut_cells, at, axis) > 0;
  world_max(level->world, is_open, planes);
  *closed = -1;
  for (int64_t plane = planes - 1; plane >= 0; plane--)
    if (!is_open[plane]) *closed = plane;
  return STATUS_OK;
}

static Status check_passage(const CutCells *cut_cells, int axis, Arena *scratch, Error *error) {
  int64_t plane;
  TRY(find_closed_plane(cut_cells, axis, &plane, scratch, error));
  if (plane < 0) return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT,
              "%s: bulk_velocity_%c cannot be held, since the solids leave no way along %c, at %g",
              cut_cells->config->path, AXIS_NAMES[axis], AXIS_NAMES[axis],
              axis_node(&cut_cells->config->grid.axis[axis], plane));
}

// Finds whether a region has an inlet or an outlet, and no other opening. For each region, the
// table has the last and the first of its openings, counted from either end of the surfaces.
static Status find_dead_end(const CutCells *cut_cells, bool *is_found, Arena *scratch,
                            Error *error) {
  const int64_t count = 2 * cut_cells->regions.count, surfaces = cut_cells->config->surfaces.count;
  int64_t *table = arena_alloc(scratch, count, sizeof *table, error);
  TRY(world_agree(cut_cells->level.world, table ? STATUS_OK : STATUS_SYSTEM, error));
  assert(table);
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    const Box layer = level_boundary_faces(&cut_cells->level, axis, side);
    FOR_EACH_CELL(at, layer) {
      const Boundary *boundary = cut_cells_boundary_of(cut_cells, at, axis);
      if (!boundary_is_permeable(boundary) || cut_cells_aperture(cut_cells, at, axis) == 0)
        continue;
      int64_t *ends =
          &table[2 * (int64_t)cut_cells_region(cut_cells, index_beside(at, axis, -side).at)];
      ends[0] = max_int(ends[0], 1 + boundary->surface);
      ends[1] = max_int(ends[1], surfaces - boundary->surface);
    }
  }
  world_max(cut_cells->level.world, table, count);
  for (int64_t n = 0; n < count; n += 2) *is_found |= table[n] + table[n + 1] == surfaces + 1;
  return STATUS_OK;
}

// A slit that had to be closed is refused if the flow has no other way.
static Status check_closed_slit(const CutCells *cut_cells, FineSlit slit, Text *warnings,
                                Arena *scratch, Error *error) {
  const Case *config = cut_cells->config;
  bool is_needed = false;
  if (cut_cells->regions.count > 1) TRY(find_dead_end(cut_cells, &is_needed, scratch, error));
  for (int axis = 0; axis < AXES; axis++) {
    int64_t plane = -1;
    if (config->grid.axis[axis].periodic && (config->fluid.has_bulk_velocity[axis] ||
                                             !formula_is_zero(config->fluid.acceleration[axis])))
      TRY(find_closed_plane(cut_cells, axis, &plane, scratch, error));
    is_needed |= plane >= 0;
  }
  Text text = {0};
  text_append(&text, "the slit of width %.3g at ", slit.width);
  grid_append_cell(&config->grid, slit.cell, &text);
  text_append(
      &text,
      " is too narrow for these cells, and passes no flow%s. Cells of %.2g across it would do",
      is_needed ? ", though there is no other way" : "", slit.needed_cell);
  if (is_needed)
    error_describe(error, "%s: %s", config->path, text_string(&text));
  else
    text_append(warnings, "%s\n", text_string(&text));
  text_release(&text);
  return is_needed ? STATUS_BAD_INPUT : STATUS_OK;
}

Status geometry_check(const CutCells *cut_cells, const CellFlags *flags, Text *warnings,
                      Error *error) {
  const Case *config = cut_cells->config;
  const World *world = cut_cells->level.world;
  Arena scratch = {0};
  int64_t *wetted = arena_alloc(&scratch, config->surfaces.count, sizeof *wetted, error);
  Status status = world_agree(world, wetted ? STATUS_OK : STATUS_SYSTEM, error);
  if (status == STATUS_OK) {
    assert(wetted);
    count_wetted(cut_cells, wetted);
    world_max(world, flags->missed, config->solids.count);
    report_all(cut_cells, flags, wetted, warnings);
    status = check_wires(cut_cells, error);
  }
  if (status == STATUS_OK) status = check_openings(cut_cells, wetted, error);
  if (status == STATUS_OK && flags->finest_slit.margin < 1)
    status = check_closed_slit(cut_cells, flags->finest_slit, warnings, &scratch, error);
  for (int axis = 0; axis < AXES && status == STATUS_OK && cut_cells->regions.count > 0; axis++)
    if (config->fluid.has_bulk_velocity[axis])
      status = check_passage(cut_cells, axis, &scratch, error);
  arena_release(&scratch);
  if (status != STATUS_OK || cut_cells->regions.count > 0) return status;
  return FAIL(error, STATUS_BAD_INPUT,
              "%s: no fluid is left: the solids fill the whole box. Check their sizes and places, "
              "and `invert`",
              config->path);
}
