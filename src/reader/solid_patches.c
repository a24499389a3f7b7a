#include "reader/solid_patches.h"

#include "formula/expression.h"
#include "grid/periodic.h"
#include "ini/typos.h"

enum { NAMES_SHOWN = 12 };

// A star matches any text. After a mismatch, the last star takes one more byte.
static bool matches(Span pattern, const char *name) {
  const char *next = pattern.start, *end = span_end(pattern), *star = NULL, *taken = name;
  while (*name) {
    if (next < end && *next == '*')
      star = ++next, taken = name;
    else if (next < end && *next == *name)
      next++, name++;
    else if (star)
      next = star, name = ++taken;
    else
      return false;
  }
  while (next < end && *next == '*') next++;
  return next == end;
}

// Returns whether the pattern matches any part.
static bool pick_parts(const Shape *shape, Span pattern, bool *has_parts) {
  bool has_any = false;
  for (int n = 0; n < shape->parts.count; n++)
    if (matches(pattern, shape->parts.items[n].name)) has_any = has_parts[n] = true;
  return has_any;
}

static void refuse_pattern(Reader *reader, const Section *section, const Solid *solid,
                           Span pattern) {
  const Shape *shape = &solid->shape;
  Text names = {0};
  for (int n = 0; n < shape->parts.count && n < NAMES_SHOWN; n++)
    text_append(&names, "%s'%s'", n > 0 ? ", " : "", shape->parts.items[n].name);
  reader_error(reader, section, "part", "[solid %s] has no part '%.*s'. It has %s%s", solid->name,
               QUOTED(pattern), text_string(&names),
               shape->parts.count > NAMES_SHOWN ? ", and more that --check lists" : "");
  text_release(&names);
}

// A name may hold commas and spaces, so the text is a list only if it is no name as a whole.
static Status find_parts(Reader *reader, const Section *section, Boundary *patch) {
  const Solid *solid = &reader->config->solids.items[patch->solid];
  if (solid->shape.parts.count == 0) {
    reader_error(reader, section, "part", "%s [solid %s] has no named parts. Use `where`",
                 solid->shape.file ? "the file of" : "the shape of", solid->name);
    return STATUS_OK;
  }
  bool *has_parts;
  TRY_ALLOC(&reader->config->arena, has_parts, solid->shape.parts.count, reader->error);
  patch->has_parts = has_parts;
  Span rest = span_of(patch->part);
  if (pick_parts(&solid->shape, rest, has_parts)) return STATUS_OK;
  const char *separator = strchr(patch->part, ',') ? "," : " ";
  while (rest.length > 0) {
    const Span pattern = span_trimmed(span_take_until(&rest, separator));
    if (pattern.length == 0 || pick_parts(&solid->shape, pattern, has_parts)) continue;
    refuse_pattern(reader, section, solid, *separator == ',' ? pattern : span_of(patch->part));
    break;
  }
  return STATUS_OK;
}

// Returns false after a diagnostic.
static bool find_solid(Reader *reader, const Section *section, Boundary *patch) {
  const Case *config = reader->config;
  for (patch->solid = 0; patch->solid < config->solids.count; patch->solid++)
    if (strcmp(config->solids.items[patch->solid].name, patch->on) == 0) return true;
  Suggestion suggestion = {.typed = span_of(patch->on)};
  for (int n = 0; n < config->solids.count; n++)
    suggestion_offer(&suggestion, config->solids.items[n].name);
  reader_error(reader, section, "on", "there is no section [solid %s]", patch->on);
  diagnostics_suggest(&reader->diagnostics, &suggestion);
  return false;
}

// These limits are those of the cut-cell form of momentum.
static void check_open_patch(Reader *reader, const Section *section) {
  const Case *config = reader->config;
  if (!reader->is_valid[SECTION_FLUID] || config->solids_are_open) return;
  if (case_image(config))
    reader_error(reader, section, "on",
                 "only a wall may lie on a solid in a case with an image, such as [solid %s]. Put "
                 "the opening on a face of the box",
                 case_image(config)->name);
  if (config->fluid.viscosity == 0 && !case_is_non_newtonian(config))
    reader_error(reader, section, "on", "only a wall may lie on a solid if the viscosity is 0");
  if (config->fluid.wall_model == WALL_MODEL_NO && !case_is_steady(config) &&
      section_entry(reader_section(reader, SECTION_FLUID, ""), "wall_model"))
    reader_error(reader, section, "on",
                 "only a wall may lie on a solid with wall_model = no. Leave that key out: the "
                 "wall model becomes no slip where the cells resolve the wall");
}

void reader_admit_patch(Reader *reader, const Boundary *patch) {
  Case *config = reader->config;
  if (!boundary_is_wall(patch))
    check_open_patch(reader, reader_section(reader, SECTION_BOUNDARY, patch->name));
  config->solids_have_patches = true;
  config->on_solids[patch->type] = patch;
  config->solids_are_open |= !boundary_is_wall(patch);
}

static Status place_boundary(Reader *reader, Boundary *boundary) {
  const Section *section = reader_section(reader, SECTION_BOUNDARY, boundary->name);
  reader_refuse_both(reader, section, "face", "on");
  if (!boundary->on && !section_entry(section, "face"))
    reader_error(reader, section, "face",
                 "this key is missing (the faces of the box that it covers). For a patch of a "
                 "solid, give `on`");
  else if (!boundary->on && boundary->part)
    reader_error(reader, section, "part", "this names parts of a solid, so give `on`, not `face`");
  if (!boundary->on) return STATUS_OK;
  if (!reader->is_valid[SECTION_SOLID] || !find_solid(reader, section, boundary)) {
    boundary->on = NULL;
    return STATUS_OK;
  }
  return boundary->part ? find_parts(reader, section, boundary) : STATUS_OK;
}

// The box, and a margin for the rounding of points on its faces.
static Bounds domain_of(const Grid *grid) {
  Bounds domain;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &grid->axis[axis];
    domain.lo[axis] = along->nodes[0] - 1e-3 * axis_length(along);
    domain.hi[axis] = along->nodes[along->cells] + 1e-3 * axis_length(along);
  }
  return domain;
}

Status reader_find_support(Reader *reader, const Boundary *patch, Bounds *support) {
  *support = domain_of(&reader->config->grid);
  Arena scratch = {0};
  Expression expression;
  const Status status = expression_create(&expression, patch->where, &scratch, reader->error);
  if (status == STATUS_OK) *support = expression_support(&expression, *support);
  arena_release(&scratch);
  return status == STATUS_SYSTEM ? status : STATUS_OK;
}

typedef LIST_OF(BoundsNode) Leaves;

static Status index_patch(Reader *reader, int number, Leaves *leaves) {
  Case *config = reader->config;
  const Boundary *patch = &config->boundaries.items[number];
  if (patch->where) {
    BoundsNode leaf = {.item = number};
    TRY(reader_find_support(reader, patch, &leaf.bounds));
    LIST_ADD(leaves, leaf);
    return LIST_CHECK(leaves, reader->error);
  }
  Solid *solid = &config->solids.items[patch->solid];
  const int64_t parts = max_int(solid->shape.parts.count, 1);
  if (!solid->patches.of_part)
    solid->patches.of_part =
        (const Boundary **)arena_alloc(&config->arena, parts, sizeof(Boundary *), reader->error);
  if (!solid->patches.of_part) return STATUS_SYSTEM;
  for (int64_t part = 0; part < parts; part++)
    if (!patch->has_parts || patch->has_parts[part]) solid->patches.of_part[part] = patch;
  return STATUS_OK;
}

Status reader_index_patches(Reader *reader) {
  Case *config = reader->config;
  if (!config->solids_have_patches) return STATUS_OK;
  Leaves *leaves;
  TRY_ALLOC(&reader->arena, leaves, config->solids.count, reader->error);
  Status status = STATUS_OK;
  for (int n = 0; n < config->boundaries.count && status == STATUS_OK; n++)
    if (config->boundaries.items[n].on)
      status = index_patch(reader, n, &leaves[config->boundaries.items[n].solid]);
  for (int n = 0; n < config->solids.count; n++) {
    PatchIndex *index = &config->solids.items[n].patches;
    index->domain = domain_of(&config->grid);
    if (status == STATUS_OK)
      status = bounds_tree_create(&index->placed, leaves[n].items, leaves[n].count, &config->arena,
                                  reader->error);
    free(leaves[n].items);
  }
  return status;
}

Status reader_place_boundaries(Reader *reader) {
  for (int n = 0; n < reader->config->boundaries.count && reader->is_valid[SECTION_BOUNDARY]; n++)
    TRY(place_boundary(reader, &reader->config->boundaries.items[n]));
  return STATUS_OK;
}

Status caps_create(Caps *caps, Reader *reader) {
  *caps = (Caps){.reader = reader};
  if (!reader->config->solids_have_patches || reader->diagnostics.count > 0) return STATUS_OK;
  return solid_set_create(&caps->solid_set, reader->config, reader->error);
}

void caps_release(Caps *caps) {
  solid_set_release(&caps->solid_set);
  free(caps->hits.items);
}

bool caps_may_touch(const Caps *caps, const Boundary *patch, int axis, int side) {
  const SolidSet *solid_set = &caps->solid_set;
  const Case *config = caps->reader->config;
  if (!solid_set->bodies || config->box.periodic[axis]) return false;
  const Bounds *bounds = &solid_set->bodies[patch->solid].bounds;
  const double face = (side == SIDE_LOW ? solid_set->box.lo : solid_set->box.hi)[axis];
  return config->solids.items[patch->solid].invert &&
         face >= bounds->lo[axis] - solid_set->tolerance[axis] &&
         face <= bounds->hi[axis] + solid_set->tolerance[axis];
}

// What lies at a point of a face of the box.
typedef enum { CAP_NONE, CAP_OF_PATCH, CAP_OF_OTHER } CapKind;

typedef struct {
  Caps *caps;
  const Boundary *patch;
  int axis;
  Box cells;
  uint8_t *kinds; // at the centre of each cell's face
} CapSearch;

static Status find_kind(const CapSearch *search, const double point[AXES], uint8_t *kind) {
  Caps *caps = search->caps;
  const Case *config = caps->reader->config;
  const int axis = search->axis, solid = search->patch->solid;
  const double tolerance = caps->solid_set.tolerance[axis];
  caps->hits.count = 0;
  TRY(body_intersect(&caps->solid_set.bodies[solid], &config->grid,
                     ray_through(point, axis, point[axis] - tolerance, point[axis] + tolerance),
                     (double[AXES]){0}, &caps->hits, caps->reader->error));
  *kind = CAP_NONE;
  for (int64_t n = 0; n < caps->hits.count; n++) {
    if (!(fabs(caps->hits.items[n].at - point[axis]) <= tolerance)) continue;
    const Boundary *found;
    TRY(case_patch_on(config, solid, caps->hits.items[n].part, point, &found, caps->reader->error));
    *kind = found == search->patch ? CAP_OF_PATCH : CAP_OF_OTHER;
  }
  return LIST_CHECK(&caps->hits, caps->reader->error);
}

// A cell at a cap's rim may have its centre beyond it. It joins a neighbour, unless the fluid at
// its centre goes on through the box's face.
static bool is_at_rim(const CapSearch *search, const int64_t at[AXES]) {
  const Grid *grid = &search->caps->reader->config->grid;
  const Box own = {{at[0], at[1], at[2]}, {at[0] + 1, at[1] + 1, at[2] + 1}};
  const Box around = box_grown(own, (int64_t[AXES]){1, 1, 1});
  bool has_neighbour = false;
  FOR_EACH_CELL(other, around) {
    const Index3 cell = wrapped_index(grid, other);
    has_neighbour |= box_contains(search->cells, cell.at) &&
                     search->kinds[box_position(search->cells, cell.at)] == CAP_OF_PATCH;
  }
  double centre[AXES];
  grid_position(grid, at, NO_AXIS, centre);
  return has_neighbour && solid_set_solid_at(&search->caps->solid_set, centre) != NO_SOLID;
}

static Status assign_cells(CapSearch *search, Boundary *patch, int side, Arena *scratch) {
  Reader *reader = search->caps->reader;
  const Boundary **cells = reader->config->faces[search->axis][side].cells;
  TRY_ALLOC(scratch, search->kinds, box_cells(search->cells), reader->error);
  FOR_EACH_CELL(at, search->cells) {
    double centre[AXES];
    grid_position(&reader->config->grid, at, NO_AXIS, centre);
    TRY(find_kind(search, centre, &search->kinds[box_position(search->cells, at)]));
  }
  FOR_EACH_CELL(at, search->cells) {
    const int64_t n = box_position(search->cells, at);
    const bool is_free = search->kinds[n] == CAP_NONE && !(cells[n] && cells[n]->on);
    if (search->kinds[n] != CAP_OF_PATCH && !(is_free && is_at_rim(search, at))) continue;
    cells[n] = patch;
    patch->faces[search->axis * SIDES + side] = true;
  }
  return solid_set_status(&search->caps->solid_set, reader->error);
}

Status caps_assign(Caps *caps, Boundary *patch, int axis, int side) {
  CapSearch search = {caps, patch, axis, box_face_cells(&caps->reader->config->grid, axis, side)};
  Arena scratch = {0};
  const Status status = assign_cells(&search, patch, side, &scratch);
  arena_release(&scratch);
  return status;
}
