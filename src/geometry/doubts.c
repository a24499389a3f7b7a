#include "geometry/doubts.h"

#include <assert.h>
#include <inttypes.h>

#include "case/stl.h"

enum { HOLES_SHOWN = 4 };

static void append_bounds(const Bounds *bounds, Text *text) {
  text_append(text, "(%g, %g, %g) to (%g, %g, %g)", bounds->lo[0], bounds->lo[1], bounds->lo[2],
              bounds->hi[0], bounds->hi[1], bounds->hi[2]);
}

static void append_extents(const Scene *scene, const Body *body, Text *text) {
  if (body->solid->shape != SHAPE_FORMULA) {
    text_append(text, ". It runs from ");
    append_bounds(&body->bounds, text);
  }
  text_append(text, "%s box runs from ",
              body->solid->shape == SHAPE_FORMULA ? ". The" : ", and the");
  append_bounds(&scene->box, text);
  text_append(text, "%s\n", body->solid->file ? ". " STL_SCALE_HINT : "");
}

static bool misses_box(const Scene *scene, const Body *body) {
  for (int axis = 0; axis < AXES; axis++)
    if (!(body->solid->wrap && scene->spec->grid.axis[axis].periodic) &&
        (body->bounds.hi[axis] <= scene->box.lo[axis] ||
         body->bounds.lo[axis] >= scene->box.hi[axis]))
      return true;
  return false;
}

static bool is_the_box(const Scene *scene, const Body *body) {
  for (int axis = 0; axis < AXES; axis++)
    if (fabs(body->bounds.lo[axis] - scene->box.lo[axis]) > scene->tolerance[axis] ||
        fabs(body->bounds.hi[axis] - scene->box.hi[axis]) > scene->tolerance[axis])
      return false;
  return true;
}

static void report_dry(const Survey *survey, const Body *body, Text *warnings) {
  const Scene *scene = &survey->scene;
  if (body->solid->invert && is_the_box(scene, body)) return;
  text_append(warnings, "[solid %s] %s", body->solid->name,
              misses_box(scene, body) ? "misses the domain"
              : survey->regions.count == 0
                  ? "has no surface in any fluid"
                  : "has no surface in the fluid: it misses the domain, is "
                    "hidden, or is thinner than a cell and has vanished");
  append_extents(scene, body, warnings);
}

static void report_holes(const Body *body, Text *warnings) {
  const int64_t count = body->mesh.holes.count;
  if (count == 0) return;
  text_append(warnings,
              "[solid %s] has %" PRId64 " hole%s in its surface, now capped:", body->solid->name,
              count, count == 1 ? "" : "s");
  for (int64_t n = 0; n < count && n < HOLES_SHOWN; n++) {
    const Hole *hole = &body->mesh.holes.items[n];
    text_append(warnings, "%s %" PRId64 " open edges around (%g, %g, %g)", n ? ";" : "",
                hole->edges, hole->centre[0], hole->centre[1], hole->centre[2]);
  }
  text_append(warnings, "%s\n", count > HOLES_SHOWN ? "; and smaller ones" : "");
}

static void report_thin(const Survey *survey, int solid, int64_t mark, const char *what,
                        const char *outcome, Text *warnings) {
  if (mark == 0) return;
  text_append(warnings, "[solid %s] %s than a cell, at ", survey->spec->solids.items[solid].name,
              what);
  grid_append_cell(&survey->spec->grid, mark - 1, warnings);
  text_append(warnings, ". %s; use finer cells there\n", outcome);
}

// Counts the cells that each surface wets.
static void count_wetted(const Survey *survey, int64_t *wetted) {
  const Case *spec = survey->spec;
  for (int64_t n = 0; n < survey->cells.count; n++)
    wetted[spec->solids.items[survey->cells.items[n].solid].surface]++;
  for (int face = 0; face < AXES * SIDES; face++) {
    const Box layer = level_boundary_faces(&survey->level, face / SIDES, face % SIDES);
    FOR_EACH_CELL(at, layer)
      wetted[survey_boundary_of(survey, at, face / SIDES)->surface] +=
          survey_aperture(survey, at, face / SIDES) > 0;
  }
  world_sum(survey->level.world, wetted, spec->surfaces.count);
}

static void report_all(const Survey *survey, const Marks *marks, const int64_t *wetted,
                       Text *warnings) {
  const Case *spec = survey->spec;
  for (int n = 0; n < spec->solids.count; n++) {
    const Body *body = &survey->scene.bodies[n];
    report_holes(body, warnings);
    if (wetted[body->solid->surface] == 0) {
      report_dry(survey, body, warnings);
      continue;
    }
    report_thin(survey, n, marks->thin[n], "has a part that is thinner",
                "Where it passes between the centres of cells, it fills a whole cell", warnings);
    report_thin(survey, n, marks->missed[n], "has a part that is thinner",
                "It lies between the grid's lines, and has vanished", warnings);
    report_thin(survey, n, marks->narrow[n], "borders on a gap that is narrower",
                "The flow through it is only a guess", warnings);
  }
  for (int n = 0; n < spec->boundaries.count && survey->regions.count > 0; n++) {
    const Boundary *boundary = &spec->boundaries.items[n];
    const bool is_open = boundary->type == BOUNDARY_INLET || boundary->type == BOUNDARY_OUTLET;
    if (is_open && wetted[boundary->surface] == 0)
      text_append(warnings, "[boundary %s] covers no cell with fluid\n", boundary->name);
  }
}

// Whether some plane of faces across the axis is closed on all ranks.
static Status check_passage(const Survey *survey, int axis, Arena *scratch, Error *error) {
  const Level *level = &survey->level;
  const int64_t planes = survey->spec->grid.axis[axis].cells;
  int64_t *is_open = arena_take(scratch, planes, sizeof *is_open, error);
  TRY(world_agree(level->world, is_open ? STATUS_OK : STATUS_SYSTEM, error));
  assert(is_open);
  FOR_EACH_CELL(at, level->owned) is_open[at[axis]] |= survey_aperture(survey, at, axis) > 0;
  world_max(level->world, is_open, planes);
  for (int64_t plane = 0; plane < planes; plane++)
    if (!is_open[plane])
      return FAIL(
          error, STATUS_BAD_INPUT,
          "%s: bulk_velocity_%c cannot be held, since the solids leave no way along %c, at %g",
          survey->spec->path, AXIS_NAMES[axis], AXIS_NAMES[axis],
          axis_node(&survey->spec->grid.axis[axis], plane));
  return STATUS_OK;
}

Status doubts_report(const Survey *survey, const Marks *marks, Text *warnings, Error *error) {
  const Case *spec = survey->spec;
  const World *world = survey->level.world;
  Arena scratch = {0};
  int64_t *wetted = arena_take(&scratch, spec->surfaces.count, sizeof *wetted, error);
  Status status = world_agree(world, wetted ? STATUS_OK : STATUS_SYSTEM, error);
  if (status == STATUS_OK) {
    assert(wetted);
    count_wetted(survey, wetted);
    world_max(world, marks->thin, spec->solids.count);
    world_max(world, marks->narrow, spec->solids.count);
    world_max(world, marks->missed, spec->solids.count);
    report_all(survey, marks, wetted, warnings);
  }
  for (int axis = 0; axis < AXES && status == STATUS_OK && survey->regions.count > 0; axis++)
    if (spec->fluid.has_bulk_velocity[axis]) status = check_passage(survey, axis, &scratch, error);
  arena_release(&scratch);
  if (status != STATUS_OK || survey->regions.count > 0) return status;
  return FAIL(error, STATUS_BAD_INPUT,
              "%s: no fluid is left: the solids fill the whole box. Check their sizes and places, "
              "and `invert`",
              spec->path);
}
