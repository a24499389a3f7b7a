#include "shapes/solid_set.h"

#include "grid/periodic.h"

// The geometric tolerance is the smaller of these fractions of the box's longest side and of the
// thinnest cell.
static const double TOLERANCE_OF_BOX = 1e-6, TOLERANCE_OF_CELL = 2e-3;

// A plane that cuts a point's stencil is hit within this many cells along at least one axis.
static const double SEARCH_CELLS = 2.5;

// A surface lies across a wire if the cosine between its normal and the wire exceeds this.
static const double ACROSS_WIRE_COSINE = 0.5;

static Status create_body(SolidSet *solid_set, int index, Error *error) {
  const Case *config = solid_set->config;
  const Solid *solid = &config->solids.items[index];
  const Placement placement = placement_of(config, solid);
  const Status status =
      body_create(&solid_set->bodies[index], &solid->shape, &placement, &solid_set->arena, error);
  if (status != STATUS_BAD_INPUT) return status;
  return FAIL(error, status, "%s: [%s %s] %s", config->path,
              config->solids_are_zones ? "zone" : "solid", solid->name, error->message);
}

// Returns the range of periodic images that reach into the box. A level set has no bounds, and gets
// one image on each side. An infinite cylinder needs none along its axis.
static Box images_of(const SolidSet *solid_set, int solid) {
  const Body *body = &solid_set->bodies[solid];
  Box images = {{0, 0, 0}, {1, 1, 1}};
  for (int axis = 0; axis < AXES && solid_set->config->solids.items[solid].wrap; axis++) {
    const GridAxis *along = &solid_set->config->grid.axis[axis];
    const bool is_unbounded = isinf(body->bounds.lo[axis]);
    if (!along->periodic || (is_unbounded && (shape_has_bounds(body->shape) || along->cells == 1)))
      continue;
    const double first = (solid_set->box.lo[axis] - body->bounds.hi[axis]) / axis_length(along);
    const double last = (solid_set->box.hi[axis] - body->bounds.lo[axis]) / axis_length(along);
    images.lo[axis] = is_unbounded ? -1 : (int64_t)ceil(first);
    images.hi[axis] = is_unbounded ? 2 : (int64_t)floor(fmin(last, first + 8)) + 1;
  }
  return images;
}

static Status list_images(SolidSet *solid_set, Error *error) {
  for (int solid = 0; solid < solid_set->config->solids.count; solid++) {
    const Box periods = images_of(solid_set, solid);
    FOR_EACH_CELL(period, periods) {
      SolidImage image = {solid};
      for (int n = 0; n < AXES; n++)
        image.shift[n] = (double)period[n] * axis_length(&solid_set->config->grid.axis[n]);
      LIST_ADD(&solid_set->images, image);
    }
  }
  return LIST_CHECK(&solid_set->images, error);
}

// The tolerance covers the rounding of the shift.
static Status create_tree(SolidSet *solid_set, Error *error) {
  BoundsNode *leaves;
  TRY_ALLOC(&solid_set->arena, leaves, solid_set->images.count, error);
  for (int64_t n = 0; n < solid_set->images.count; n++) {
    const SolidImage *image = &solid_set->images.items[n];
    leaves[n] = (BoundsNode){.bounds = solid_set->bodies[image->solid].bounds, .item = n};
    for (int axis = 0; axis < AXES; axis++) {
      leaves[n].bounds.lo[axis] += image->shift[axis] - solid_set->tolerance[axis];
      leaves[n].bounds.hi[axis] += image->shift[axis] + solid_set->tolerance[axis];
    }
  }
  return bounds_tree_create(&solid_set->tree, leaves, solid_set->images.count, &solid_set->arena,
                            error);
}

Status solid_set_create(SolidSet *solid_set, const Case *config, Error *error) {
  *solid_set = (SolidSet){.config = config, .last_inverted = NO_SOLID};
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &config->grid.axis[axis];
    solid_set->box.lo[axis] = along->nodes[0];
    solid_set->box.hi[axis] = along->nodes[along->cells];
    solid_set->tolerance[axis] = fmin(TOLERANCE_OF_BOX * grid_longest_side(&config->grid),
                                      TOLERANCE_OF_CELL * axis_thinnest(along));
  }
  TRY_ALLOC(&solid_set->arena, solid_set->depths, config->solids.count, error);
  TRY_ALLOC(&solid_set->arena, solid_set->bodies, config->solids.count, error);
  for (int n = 0; n < config->solids.count; n++) {
    TRY(create_body(solid_set, n, error));
    if (config->solids.items[n].invert) solid_set->last_inverted = n;
  }
  TRY(list_images(solid_set, error));
  return create_tree(solid_set, error);
}

Status solid_set_map_signs(SolidSet *solid_set, Box cells, Error *error) {
  const Grid *grid = &solid_set->config->grid;
  for (int axis = 0; axis < AXES; axis++)
    cells =
        box_with_range(cells, axis, max_int(cells.lo[axis] - 2 * (int64_t)SEARCH_CELLS, 0),
                       min_int(cells.hi[axis] + 2 * (int64_t)SEARCH_CELLS, grid->axis[axis].cells));
  for (Body *body = solid_set->bodies; body < solid_set->bodies + solid_set->config->solids.count;
       body++)
    if (body->shape->kind == SHAPE_FORMULA)
      TRY(sign_map_create(&body->signs, body->shape->level_set, grid, cells, &solid_set->arena,
                          error));
  return STATUS_OK;
}

static void free_lists(const SolidSet *solid_set) {
  free(solid_set->holders.items);
  free(solid_set->hits.items);
  free(solid_set->trace.crossings.items);
  free(solid_set->spare.crossings.items);
}

void solid_set_release(SolidSet *solid_set) {
  for (int n = 0; solid_set->bodies && n < solid_set->config->solids.count; n++)
    body_release(&solid_set->bodies[n]);
  free(solid_set->images.items);
  free_lists(solid_set);
  wire_set_release(&solid_set->wires);
  arena_release(&solid_set->arena);
  *solid_set = (SolidSet){0};
}

Status solid_set_status(const SolidSet *solid_set, Error *error) {
  if (solid_set->status != STATUS_OK) *error = solid_set->error;
  TRY(solid_set->status);
  TRY(LIST_CHECK(&solid_set->hits, error));
  TRY(LIST_CHECK(&solid_set->holders, error));
  TRY(LIST_CHECK(&solid_set->spare.crossings, error));
  return LIST_CHECK(&solid_set->trace.crossings, error);
}

SolidSet solid_set_fork(const SolidSet *solid_set) {
  SolidSet fork = {0};
  memcpy(&fork, solid_set, offsetof(SolidSet, status));
  if (!fork.config) return fork;
  fork.depths = arena_alloc(&fork.arena, fork.config->solids.count, sizeof(int), &fork.error);
  if (!fork.depths) fork.status = STATUS_SYSTEM;
  return fork;
}

void solid_set_join(SolidSet *solid_set, SolidSet *fork, int64_t order) {
  Error error;
  const Status status = solid_set_status(fork, &error);
  free_lists(fork);
  arena_release(&fork->arena);
  if (status == STATUS_OK) return;
#pragma omp critical(solid_sets)
  if (solid_set->status == STATUS_OK || order < solid_set->failed_at) {
    solid_set->status = status;
    solid_set->error = error;
    solid_set->failed_at = order;
  }
}

// Where hits coincide, entries come before exits, so that bodies that touch have no gap.
static bool comes_before(const RayHit *one, const RayHit *other) {
  if (one->at != other->at) return one->at < other->at;
  return one->change != other->change ? one->change > other->change : one->owner < other->owner;
}

// Sorts the image's hits in among the earlier ones. Their owner is the image's number.
static void add_hits(SolidSet *solid_set, Ray ray, int64_t number) {
  const SolidImage *image = &solid_set->images.items[number];
  RayHits *hits = &solid_set->hits;
  const int64_t before = hits->count;
  solid_set->status = body_intersect(&solid_set->bodies[image->solid], &solid_set->config->grid,
                                     ray, image->shift, hits, &solid_set->error);
  for (int64_t n = before; n < hits->count; n++) {
    RayHit hit = hits->items[n];
    hit.owner = number;
    int64_t place = n;
    for (; place > 0 && comes_before(&hit, &hits->items[place - 1]); place--)
      hits->items[place] = hits->items[place - 1];
    hits->items[place] = hit;
  }
}

// Collects the hits of all solids and their images, sorted along the ray.
static void gather_hits(SolidSet *solid_set, Ray ray) {
  RayHits *hits = &solid_set->hits;
  hits->count = solid_set->holders.count = 0;
  const Bounds segment = ray_bounds(&ray);
  int64_t cursor = 0;
  for (const BoundsNode *leaf; solid_set->status == STATUS_OK &&
                               (leaf = bounds_tree_next(&solid_set->tree, &segment, &cursor));)
    add_hits(solid_set, ray, leaf->item);
  for (RayHit *hit = hits->items; hit < hits->items + hits->count; hit++) {
    hit->owner = solid_set->images.items[hit->owner].solid;
    solid_set->depths[hit->owner] = 0;
  }
}

static void pass_hit(SolidSet *solid_set, const RayHit *hit) {
  const int solid = (int)hit->owner;
  const bool held = solid_set->depths[solid] > 0;
  solid_set->depths[solid] += hit->change;
  const bool holds = solid_set->depths[solid] > 0;
  if (holds && !held) LIST_ADD(&solid_set->holders, solid);
  for (int64_t n = 0; held && !holds && n < solid_set->holders.count; n++)
    if (solid_set->holders.items[n] == solid)
      solid_set->holders.items[n] = solid_set->holders.items[--solid_set->holders.count];
}

// The last ordinary solid that holds the point owns it. Outside all inverted shapes, the last
// inverted solid does.
static int current_owner(const SolidSet *solid_set) {
  int owner = solid_set->holders.count > 0 ? NO_SOLID : solid_set->last_inverted;
  for (int64_t n = 0; n < solid_set->holders.count; n++) {
    const int solid = solid_set->holders.items[n];
    if (solid > owner && !solid_set->config->solids.items[solid].invert) owner = solid;
  }
  return owner;
}

static int current_solid(const SolidSet *solid_set) {
  const int owner = current_owner(solid_set);
  if (!solid_set->isolated) return owner;
  const int isolated = (int)(solid_set->isolated - solid_set->config->solids.items);
  return owner == isolated ? NO_SOLID : isolated;
}

static bool ends_in_solid(const Trace *trace) {
  const int64_t count = trace->crossings.count;
  return count > 0 ? trace->crossings.items[count - 1].enters : trace->solid != NO_SOLID;
}

// A gap that rounding leaves between two shapes is dropped, but a solid sheet is kept.
static void add_crossing(SolidSet *solid_set, const RayHit *hit, int axis) {
  Trace *trace = &solid_set->trace;
  Crossing crossing = {hit->at, .solid = (int)hit->owner, .part = hit->part,
                       .enters = !ends_in_solid(trace)};
  if (trace->crossings.count > 0 &&
      hit->at - trace->crossings.items[trace->crossings.count - 1].at <
          solid_set->tolerance[axis] &&
      (crossing.enters || (solid_set->config->solids.items[crossing.solid].invert &&
                           !(hit->at - solid_set->last_sheet < solid_set->tolerance[axis])))) {
    trace->crossings.count--;
    return;
  }
  for (int n = 0; n < AXES; n++)
    if (!axis_is_flat(&solid_set->config->grid.axis[n])) crossing.normal[n] = hit->normal[n];
  if (!(dot(crossing.normal, crossing.normal) > 0)) crossing.normal[axis] = 1;
  const double length = sqrt(dot(crossing.normal, crossing.normal));
  const double scale = ((crossing.normal[axis] < 0) == crossing.enters ? 1 : -1) / length;
  for (int n = 0; n < AXES; n++) crossing.normal[n] *= scale;
  LIST_ADD(&trace->crossings, crossing);
}

static double clamped_to_box(const SolidSet *solid_set, int axis, double coordinate) {
  const double lo = solid_set->box.lo[axis], hi = solid_set->box.hi[axis];
  if (axis_is_flat(&solid_set->config->grid.axis[axis])) return 0.5 * (lo + hi);
  return clamp_coordinate(coordinate, lo + solid_set->tolerance[axis],
                          hi - solid_set->tolerance[axis]);
}

static double width_at(const GridAxis *along, double at) {
  return axis_width(along, axis_cell_at(along, wrapped_coordinate(along, at)));
}

// A level set finds a thin part only between samples, so a short ray must reach a cell further.
static Ray lengthened(const SolidSet *solid_set, Ray ray) {
  const GridAxis *along = &solid_set->config->grid.axis[ray.axis];
  const double from = axis_node(along, axis_cell_at(along, ray.from) - 1);
  const double to = axis_node(along, axis_cell_at(along, ray.to) + 2);
  ray.from = clamped_to_box(solid_set, ray.axis, from);
  ray.to = clamped_to_box(solid_set, ray.axis, to);
  return ray;
}

// Continues the trace through the periodic image of the box that lies `offset` along the ray.
static void trace_image(SolidSet *solid_set, Ray ray, double offset, bool is_first) {
  const int axis = ray.axis;
  ray.from = clamped_to_box(solid_set, axis, ray.from - offset);
  ray.to = clamped_to_box(solid_set, axis, ray.to - offset);
  ray.seeks_thin_parts = solid_set->has_thin_parts;
  gather_hits(solid_set, solid_set->isolated ? lengthened(solid_set, ray) : ray);
  const RayHit *hit = solid_set->hits.items, *end = hit + solid_set->hits.count;
  for (; hit < end && hit->at <= ray.from; hit++) pass_hit(solid_set, hit);
  const int solid = current_solid(solid_set);
  Trace *trace = &solid_set->trace;
  if (is_first) trace->solid = solid;
  if ((solid != NO_SOLID) != ends_in_solid(trace)) {
    const int64_t count = trace->crossings.count;
    const int left = count > 0 ? trace->crossings.items[count - 1].solid : trace->solid;
    add_crossing(
        solid_set,
        &(RayHit){solid_set->box.lo[axis] + offset, .owner = solid == NO_SOLID ? left : solid},
        axis);
  }
  for (; hit < end && hit->at < ray.to; hit++) {
    RayHit moved = *hit;
    moved.at += offset;
    pass_hit(solid_set, hit);
    if (hit->change == 0) solid_set->last_sheet = moved.at;
    if (hit->change == 0 && !ends_in_solid(trace)) add_crossing(solid_set, &moved, axis);
    if ((current_solid(solid_set) != NO_SOLID) != ends_in_solid(trace))
      add_crossing(solid_set, &moved, axis);
  }
}

static void find_patches(SolidSet *solid_set, Ray ray) {
  const GridAxis *along = &solid_set->config->grid.axis[ray.axis];
  for (int64_t n = 0; n < solid_set->trace.crossings.count && solid_set->status == STATUS_OK; n++) {
    Crossing *crossing = &solid_set->trace.crossings.items[n];
    ray.through[ray.axis] = wrapped_coordinate(along, crossing->at);
    solid_set->status = case_patch_on(solid_set->config, crossing->solid, crossing->part,
                                      ray.through, &crossing->patch, &solid_set->error);
  }
}

// Whether a piece of the ray is in a wire. A sheet that a wire pierces is no part of it.
static bool is_in_wire(const SolidSet *solid_set, Ray piece, const Crossing ends[SIDES]) {
  piece.through[piece.axis] = clamped_to_box(
      solid_set, piece.axis,
      wrapped_coordinate(&solid_set->config->grid.axis[piece.axis], 0.5 * (piece.from + piece.to)));
  const Wire *wire = wire_set_at(&solid_set->wires, &solid_set->config->grid, piece.through);
  return wire && wire->solid == ends[SIDE_LOW].solid &&
         !(fabs(dot(ends[SIDE_LOW].normal, wire->direction)) > ACROSS_WIRE_COSINE &&
           dot(ends[SIDE_LOW].normal, ends[SIDE_HIGH].normal) < -ACROSS_WIRE_COSINE &&
           ends[SIDE_HIGH].at - ends[SIDE_LOW].at < wire->spacing);
}

// Copies a stretch of solid to the spare trace, a cell at a time, without what is in wires. An end
// at the ray's own end has no normal.
static void copy_without_wires(SolidSet *solid_set, Ray piece, const Crossing ends[SIDES]) {
  Trace *kept = &solid_set->spare;
  const Crossing *low = &ends[SIDE_LOW], *high = &ends[SIDE_HIGH];
  bool was_solid = false;
  piece.to = low->at;
  do {
    piece.from = piece.to;
    piece.to = fmin(piece.from + width_at(&solid_set->config->grid.axis[piece.axis], piece.from),
                    high->at);
    const bool is_solid = !is_in_wire(solid_set, piece, ends), is_first = piece.from == low->at;
    Crossing cut = {piece.from, .solid = low->solid, .part = low->part, .enters = is_solid};
    cut.normal[piece.axis] = is_solid ? -1 : 1;
    if (is_solid && is_first && dot(low->normal, low->normal) == 0)
      kept->solid = low->solid;
    else if (is_solid != was_solid)
      LIST_ADD(&kept->crossings, is_first ? *low : cut);
    was_solid = is_solid;
  } while (piece.to < high->at);
  if (was_solid && dot(high->normal, high->normal) > 0) LIST_ADD(&kept->crossings, *high);
}

static void hide_wires(SolidSet *solid_set, Ray ray) {
  const Trace trace = solid_set->trace;
  solid_set->spare.solid = NO_SOLID;
  solid_set->spare.crossings.count = 0;
  for (int64_t n = trace.solid == NO_SOLID ? 0 : -1; n < trace.crossings.count; n += 2) {
    const Crossing ends[SIDES] = {
        n < 0 ? (Crossing){ray.from, .solid = trace.solid} : trace.crossings.items[n],
        n + 1 < trace.crossings.count ? trace.crossings.items[n + 1] : (Crossing){ray.to}};
    copy_without_wires(solid_set, ray, ends);
  }
  solid_set->trace = solid_set->spare;
  solid_set->spare = trace;
}

const Trace *solid_set_trace(SolidSet *solid_set, Ray ray) {
  const Grid *grid = &solid_set->config->grid;
  const GridAxis *along = &grid->axis[ray.axis];
  for (int n = 0; n < AXES; n++)
    ray.through[n] =
        clamped_to_box(solid_set, n, wrapped_coordinate(&grid->axis[n], ray.through[n]));
  solid_set->trace.crossings.count = 0;
  solid_set->last_sheet = -INFINITY;
  const int64_t first = (int64_t)periods_before(along, ray.from);
  const int64_t last = (int64_t)periods_before(along, ray.to);
  for (int64_t image = first; image <= last; image++)
    trace_image(solid_set, ray, (double)image * axis_length(along), image == first);
  if ((solid_set->trace.solid != NO_SOLID || solid_set->trace.crossings.count > 0) &&
      wire_set_may_meet(&solid_set->wires, grid, &ray))
    hide_wires(solid_set, ray);
  if (solid_set->config->solids_have_patches) find_patches(solid_set, ray);
  return &solid_set->trace;
}

int solid_set_solid_at(SolidSet *solid_set, const double point[AXES]) {
  return solid_set_trace(solid_set, ray_through(point, 0, point[0], point[0]))->solid;
}

static void add_wall(WallPlanes *near, const Crossing *crossing, const double point[AXES], int axis,
                     double width) {
  WallPlane wall = {.cells_away = fabs(crossing->at - point[axis]) / width,
                    .solid = crossing->solid,
                    .part = crossing->part,
                    .patch = crossing->patch};
  memcpy(wall.point, point, sizeof wall.point);
  memcpy(wall.normal, crossing->normal, sizeof wall.normal);
  wall.point[axis] = crossing->at;
  int place = near->count++;
  for (; place > 0 && near->walls[place - 1].cells_away > wall.cells_away; place--)
    near->walls[place] = near->walls[place - 1];
  near->walls[place] = wall;
}

WallPlanes solid_set_walls_near(SolidSet *solid_set, const double point[AXES]) {
  WallPlanes near = {.count = 0};
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &solid_set->config->grid.axis[axis];
    if (axis_is_flat(along)) continue;
    const double width = axis_width(along, axis_cell_at(along, point[axis])), at = point[axis];
    const Trace *trace = solid_set_trace(
        solid_set, ray_through(point, axis, at - SEARCH_CELLS * width, at + SEARCH_CELLS * width));
    int64_t next = 0;
    while (next < trace->crossings.count && trace->crossings.items[next].at <= at) next++;
    for (int64_t n = max_int(next - 1, 0); n <= next && n < trace->crossings.count; n++)
      add_wall(&near, &trace->crossings.items[n], point, axis, width);
  }
  return near;
}

bool solid_set_nearest_wall(SolidSet *solid_set, const double point[AXES], WallPlane *nearest) {
  const WallPlanes near = solid_set_walls_near(solid_set, point);
  for (int n = 0; n < near.count; n++)
    if (n == 0 || fabs(wall_distance(&near.walls[n], point)) < fabs(wall_distance(nearest, point)))
      *nearest = near.walls[n];
  return near.count > 0;
}

int solid_set_solid_near(SolidSet *solid_set, const double point[AXES]) {
  const WallPlanes near = solid_set_walls_near(solid_set, point);
  return near.count > 0 ? near.walls[0].solid : solid_set_solid_at(solid_set, point);
}

double wall_distance(const WallPlane *wall, const double point[AXES]) {
  double distance = 0;
  for (int axis = 0; axis < AXES; axis++)
    distance += wall->normal[axis] * (point[axis] - wall->point[axis]);
  return distance;
}
