#include "reader/patches.h"

#include "reader/settings.h"
#include "reader/solid_patches.h"

#include <math.h>
#include <stdio.h>

// Every rank stores the patch of each cell of a face with several patches.
enum { MAX_PATCHED_CELLS = 1 << 28 };

// A wall's velocity is sampled in about this many cells at most, so that a grid that is far too
// large is refused quickly.
enum { MAX_SAMPLED_CELLS = 1 << 20 };

static const Section *section_of(const Reader *reader, const Boundary *boundary) {
  return reader_section(reader, SECTION_BOUNDARY, boundary->name);
}

// Returns false if the formula is not finite, and then adds a diagnostic unless `key` is NULL.
static bool evaluate_on_cell(Reader *reader, const Boundary *boundary, const char *key,
                             Formula *formula, const int64_t at[AXES], double time, double *value) {
  double position[AXES];
  grid_position(&reader->config->grid, at, NO_AXIS, position);
  if (formula_evaluate(formula, position, time, value, reader->error) == STATUS_OK) return true;
  if (key)
    reader_error(reader, section_of(reader, boundary), key, "%s",
                 reader->error->message + strlen(formula_origin(formula)) + strlen(": "));
  return false;
}

static void assign_whole_face(Case *config, BoxFace *face, const Boundary *boundary,
                              const char *name) {
  if (face->whole) {
    text_append(&config->warnings, "[boundary %s] takes %s from [boundary %s]\n", boundary->name,
                name, face->whole->name);
    text_append(&config->problem, "boundary.%s.%s = taken by %s\n", face->whole->name, name,
                boundary->name);
  }
  *face = (BoxFace){.whole = boundary};
}

// Leaves `face->cells` NULL after a diagnostic.
static Status divide_face(Reader *reader, BoxFace *face, const Boundary *boundary, Box cells) {
  if (box_cells(cells) > MAX_PATCHED_CELLS) {
    reader_error(reader, section_of(reader, boundary), boundary->on ? "on" : "where",
                 "a face with patches may have at most %d cells", MAX_PATCHED_CELLS);
    return STATUS_OK;
  }
  if (!face->cells)
    face->cells =
        arena_alloc(&reader->config->arena, box_cells(cells), sizeof(Boundary *), reader->error);
  return face->cells ? STATUS_OK : STATUS_SYSTEM;
}

static Status assign_cap(Reader *reader, Caps *caps, Boundary *boundary, int axis, int side) {
  BoxFace *face = &reader->config->faces[axis][side];
  if (!caps_may_touch(caps, boundary, axis, side)) return STATUS_OK;
  TRY(divide_face(reader, face, boundary, box_face_cells(&reader->config->grid, axis, side)));
  return face->cells ? caps_assign(caps, boundary, axis, side) : STATUS_OK;
}

static Status assign_cells(Reader *reader, BoxFace *face, const Boundary *boundary, Box cells) {
  TRY(divide_face(reader, face, boundary, cells));
  if (!face->cells) return STATUS_OK;
  Bounds support;
  TRY(reader_find_support(reader, boundary, &support));
  Box near = cells;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &reader->config->grid.axis[axis];
    if (box_extent(cells, axis) > 1)
      near = box_with_range(near, axis, axis_cell_at(along, support.lo[axis]),
                            axis_cell_at(along, support.hi[axis]) + 1);
  }
  FOR_EACH_CELL(at, near) {
    double holds;
    if (!evaluate_on_cell(reader, boundary, "where", boundary->where, at, 0, &holds))
      return STATUS_OK;
    if (holds != 0) face->cells[box_position(cells, at)] = boundary;
  }
  return STATUS_OK;
}

static bool is_name_taken(const Case *config, const char *name) {
  for (int n = 0; n < config->surfaces.count; n++)
    if (strcmp(config->surfaces.items[n].name, name) == 0) return true;
  for (int n = 0; n < config->solids.count; n++)
    if (strcmp(config->solids.items[n].name, name) == 0) return true;
  return false;
}

// Returns the surface's index.
static int add_surface(Case *config, Surface surface, const VelocityKeys *keys) {
  for (int axis = 0; axis < AXES; axis++) surface.velocity[axis] = keys->velocity[axis];
  surface.flow_rate = keys->flow_rate;
  surface.moves = !formulas_are_zero(keys->velocity);
  config->solids_move |=
      surface.solid && (surface.moves || boundary_is_permeable(surface.boundary));
  config->walls_move |= surface.solid && surface.moves && surface_is_wall(&surface);
  config->surfaces.items[config->surfaces.count] = surface;
  return config->surfaces.count++;
}

static void add_patch_surface(Case *config, Boundary *boundary, bool is_named) {
  const Surface surface = {.name = boundary->name,
                           .boundary = boundary,
                           .solid = boundary->on ? &config->solids.items[boundary->solid] : NULL,
                           .is_named = is_named};
  boundary->surface = add_surface(config, surface, &boundary->keys);
}

// The default wall takes the face's name. If a section has that name, it adds a suffix that no
// section can have.
static Status add_default_wall(Reader *reader, int axis, int side) {
  Case *config = reader->config;
  Boundary *wall;
  TRY_ALLOC(&config->arena, wall, 1, reader->error);
  char name[32];
  snprintf(name, sizeof name, "%s%s", face_name(axis, side),
           is_name_taken(config, face_name(axis, side)) ? ".wall" : "");
  wall->name = arena_string(&config->arena, name, strlen(name), reader->error);
  if (!wall->name) return STATUS_SYSTEM;
  wall->faces[axis * SIDES + side] = true;
  config->faces[axis][side].whole = wall;
  TRY(reader_fill_defaults(reader, SECTION_BOUNDARY, wall));
  if (config->box.is_far[axis][side]) wall->type = BOUNDARY_SLIP;
  add_patch_surface(config, wall, false);
  return STATUS_OK;
}

// The case owns the patch, which its faces only point to.
static void add_to_face(BoxFace *face, int number, const Boundary *patch, Box cells) {
  Box *own = &((Boundary *)patch)->cells[number];
  if (box_cells(*own) == 0) {
    face->patches[face->patch_count++] = face->of_type[patch->type] = patch;
    *own = cells;
  }
  for (int axis = 0; axis < AXES; axis++)
    *own = box_with_range(*own, axis, min_int(own->lo[axis], cells.lo[axis]),
                          max_int(own->hi[axis], cells.hi[axis]));
}

// Cells that no `where` has selected go to the last section that named the whole face, or else to a
// default wall.
static Status complete_face(Reader *reader, int axis, int side) {
  BoxFace *face = &reader->config->faces[axis][side];
  const Box all = box_face_cells(&reader->config->grid, axis, side);
  const int64_t count = face->cells ? box_cells(all) : 1;
  face->patches =
      (const Boundary **)arena_alloc(&reader->config->arena, reader->config->boundaries.count + 1,
                                     sizeof(Boundary *), reader->error);
  if (!face->patches) return STATUS_SYSTEM;
  for (int64_t n = 0; n < count; n++) {
    const Boundary *patch = face->cells ? face->cells[n] : NULL;
    if (!patch && !face->whole) TRY(add_default_wall(reader, axis, side));
    if (!patch) patch = face->whole;
    int64_t at[AXES];
    box_cell(all, n, at);
    const Box cell = {{at[0], at[1], at[2]}, {at[0] + 1, at[1] + 1, at[2] + 1}};
    add_to_face(face, axis * SIDES + side, patch, face->cells ? cell : all);
    if (face->cells) face->cells[n] = patch;
  }
  face->whole = face->patch_count == 1 ? face->patches[0] : NULL;
  if (face->whole) face->cells = NULL;
  return STATUS_OK;
}

static Status assign_face(Reader *reader, Caps *caps, int axis, int side) {
  Case *config = reader->config;
  BoxFace *face = &config->faces[axis][side];
  const char *name = face_name(axis, side);
  for (int n = 0; n < config->boundaries.count; n++) {
    Boundary *boundary = &config->boundaries.items[n];
    if (boundary->on) TRY(assign_cap(reader, caps, boundary, axis, side));
    if (boundary->on || !boundary->faces[axis * SIDES + side]) continue;
    if (config->box.periodic[axis])
      reader_error(reader, section_of(reader, boundary), "face",
                   "%s has no boundary, since %c is periodic", name, AXIS_NAMES[axis]);
    else if (boundary->where)
      TRY(assign_cells(reader, face, boundary, box_face_cells(&config->grid, axis, side)));
    else
      assign_whole_face(config, face, boundary, name);
  }
  return config->box.periodic[axis] ? STATUS_OK : complete_face(reader, axis, side);
}

// Checks that a wall moves only in its own plane, and returns false after a diagnostic. The run may
// never reach a time after 0, so a formula may fail then.
static bool check_wall(Reader *reader, const Boundary *wall, int axis, int side, double time) {
  const Case *config = reader->config;
  const Box cells = wall->cells[axis * SIDES + side];
  double speeds[AXES] = {0}, scale = config->fluid.viscosity / grid_longest_side(&config->grid);
  for (int64_t position = 0; position < box_cells(cells);
       position += box_cells(cells) / MAX_SAMPLED_CELLS | 1) {
    int64_t at[AXES];
    box_cell(cells, position, at);
    for (int n = 0; n < AXES && case_boundary_at(config, axis, side, at) == wall; n++) {
      double value;
      if (!evaluate_on_cell(reader, wall, time > 0 ? NULL : "velocity", wall->keys.velocity[n], at,
                            time, &value))
        return time > 0;
      speeds[n] = fmax(speeds[n], fabs(value));
      scale = fmax(scale, speeds[n]);
    }
  }
  if (speeds[axis] <= NEGLIGIBLE * scale) return true;
  reader_error(reader, section_of(reader, wall), "velocity",
               "the wall at %s would move through itself: its velocity along %c must be 0, but "
               "reaches %g. To let fluid in, set type = inlet",
               face_name(axis, side), AXIS_NAMES[axis], speeds[axis]);
  return false;
}

static void check_wall_in_time(Reader *reader, const Boundary *wall, int axis, int side) {
  const double end =
      isfinite(reader->config->solver.end_time) ? reader->config->solver.end_time : 1;
  const int times = formula_varies_in_time(wall->keys.velocity[axis]) ? TRIAL_TIMES : 1;
  for (int n = 0; n < times && check_wall(reader, wall, axis, side, formula_trial_time(n, end));)
    n++;
}

static void check_developed(Reader *reader, const Boundary *inlet) {
  if (case_is_non_newtonian(reader->config))
    text_append(&reader->config->warnings,
                "[boundary %s] profile = developed is that of a Newtonian fluid. This one needs a "
                "few diameters to find its own\n",
                inlet->name);
  for (int axis = 0; axis < AXES; axis++) {
    if (!formula_varies_in_space(inlet->keys.velocity[axis])) continue;
    reader_error(reader, section_of(reader, inlet), "velocity",
                 "with profile = developed this is the mean velocity, so it cannot depend on x, y "
                 "or z. Give the mean, or leave out profile");
    return;
  }
}

static void check_boundary(Reader *reader, Boundary *boundary) {
  Case *config = reader->config;
  const Section *section = section_of(reader, boundary);

  if (boundary_is_inlet(boundary) && !section_entry(section, "velocity") &&
      !boundary->keys.flow_rate)
    reader_error(reader, section, "velocity", "an inlet needs this key, or flow_rate");
  if (boundary_is_inlet(boundary) && boundary->profile == PROFILE_DEVELOPED)
    check_developed(reader, boundary);
  if (boundary->where && !formula_compares(boundary->where) &&
      formula_varies_in_space(boundary->where))
    reader_error(reader, section, "where", "this must be a comparison, such as y > 0.5");
  bool covers = false;
  for (int face = 0; face < AXES * SIDES; face++) {
    if (box_cells(boundary->cells[face]) == 0) continue;
    covers = true;
    if (boundary_is_wall(boundary) && !formulas_are_zero(boundary->keys.velocity))
      check_wall_in_time(reader, boundary, face / SIDES, face % SIDES);
  }
  if (!covers && boundary->where && !boundary->on && !boundary_is_permeable(boundary))
    text_append(&config->warnings,
                "[boundary %s] covers no cell: its `where` holds at the centre of no cell's face "
                "that a later section leaves to it\n",
                boundary->name);
}

static bool has_patches(const Case *config) {
  for (int n = 0; n < config->boundaries.count; n++)
    if (config->boundaries.items[n].where || config->boundaries.items[n].on) return true;
  return false;
}

// The flow that leaves starts from the developed profile.
static void meter_outlet(Reader *reader, Boundary *outlet) {
  const Section *section = section_of(reader, outlet);
  if (!formula_is_zero(outlet->pressure))
    reader_refuse_both(reader, section, "flow_rate", "pressure");
  outlet->type = BOUNDARY_METERED_OUTLET;
  outlet->profile = PROFILE_DEVELOPED;
}

static Status assign_all_faces(Reader *reader) {
  Caps caps;
  Status status = caps_create(&caps, reader);
  for (int face = 0; face < AXES * SIDES && status == STATUS_OK; face++)
    status = assign_face(reader, &caps, face / SIDES, face % SIDES);
  caps_release(&caps);
  return status;
}

Status reader_assign_faces(Reader *reader) {
  Case *config = reader->config;
  for (int n = 0; n < config->boundaries.count; n++) {
    Boundary *boundary = &config->boundaries.items[n];
    if (boundary_is_outlet(boundary) && boundary->keys.flow_rate) meter_outlet(reader, boundary);
    if (boundary->on) reader_admit_patch(reader, boundary);
  }
  TRY(reader_index_patches(reader));
  TRY_ALLOC(&config->arena, config->surfaces.items,
            config->boundaries.count + AXES * SIDES + config->solids.count, reader->error);
  for (int n = 0; n < config->boundaries.count; n++)
    add_patch_surface(config, &config->boundaries.items[n], true);
  TRY(assign_all_faces(reader));
  for (int n = 0; n < config->boundaries.count; n++)
    check_boundary(reader, &config->boundaries.items[n]);
  for (Solid *solid = config->solids.items; solid < config->solids.items + config->solids.count;
       solid++) {
    const Surface surface = {.name = solid->name, .solid = solid, .is_named = true};
    solid->surface = add_surface(config, surface, &solid->keys);
  }
  if (has_patches(config)) reader_record_order(reader, SECTION_BOUNDARY); // Patches may overlap.
  return STATUS_OK;
}
