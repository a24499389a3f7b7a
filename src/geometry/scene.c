#include "geometry/scene.h"

#include "geometry/periodic.h"

// A surface lies on a face if it is within the first share of the box's size, and the second of
// the thinnest cell.
static const double ON_A_FACE = 1e-6, OF_A_CELL = 2e-3;

// A plane that cuts the stencil of a point is met within this many cells along one of the axes.
static const double SIGHT = 2.5;

Status scene_create(Scene *scene, const Case *spec, Error *error) {
  *scene = (Scene){.spec = spec, .last_inverted = NO_SOLID};
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &spec->grid.axis[axis];
    scene->box.lo[axis] = along->nodes[0];
    scene->box.hi[axis] = along->nodes[along->cells];
    scene->tolerance[axis] =
        fmin(ON_A_FACE * grid_longest_side(&spec->grid), OF_A_CELL * axis_thinnest(along));
  }
  TRY_TAKE(&scene->arena, scene->depths, spec->solids.count, error);
  TRY_TAKE(&scene->arena, scene->bodies, spec->solids.count, error);
  for (int n = 0; n < spec->solids.count; n++) {
    TRY(body_create(&scene->bodies[n], &spec->solids.items[n], &scene->arena, error));
    if (spec->solids.items[n].invert) scene->last_inverted = n;
  }
  return STATUS_OK;
}

void scene_release(Scene *scene) {
  for (int n = 0; scene->bodies && n < scene->spec->solids.count; n++)
    body_release(&scene->bodies[n]);
  free(scene->hits.items);
  free(scene->trace.crossings.items);
  arena_release(&scene->arena);
  *scene = (Scene){0};
}

Status scene_status(const Scene *scene, Error *error) {
  if (scene->status != STATUS_OK) *error = scene->error;
  TRY(scene->status);
  TRY(LIST_CHECK(&scene->hits, error));
  return LIST_CHECK(&scene->trace.crossings, error);
}

// The periods by which a body is moved to reach into the box. One without bounds gets its
// neighbours, unless it is a cylinder along that axis.
static Box images_of(const Scene *scene, const Body *body) {
  Box images = {{0, 0, 0}, {1, 1, 1}};
  for (int axis = 0; axis < AXES && body->solid->wrap; axis++) {
    const GridAxis *along = &scene->spec->grid.axis[axis];
    const bool is_endless = isinf(body->bounds.lo[axis]);
    if (!along->periodic ||
        (is_endless && (body->solid->shape != SHAPE_FORMULA || along->cells == 1)))
      continue;
    const double first = (scene->box.lo[axis] - body->bounds.hi[axis]) / axis_length(along);
    const double last = (scene->box.hi[axis] - body->bounds.lo[axis]) / axis_length(along);
    images.lo[axis] = is_endless ? -1 : (int64_t)ceil(first);
    images.hi[axis] = is_endless ? 2 : (int64_t)floor(fmin(last, first + 8)) + 1;
  }
  return images;
}

// Where hits coincide, shapes are entered before others are left: bodies that touch have no gap.
static bool comes_before(const Hit *one, const Hit *other) {
  return one->at < other->at || (one->at == other->at && one->change > other->change);
}

static void gather_hits(Scene *scene, Segment segment) {
  const Grid *grid = &scene->spec->grid;
  Hits *hits = &scene->hits;
  hits->count = 0;
  for (int solid = 0; solid < scene->spec->solids.count; solid++) {
    const int64_t before = hits->count;
    const Box images = images_of(scene, &scene->bodies[solid]);
    FOR_EACH_CELL(image, images) {
      double shift[AXES];
      for (int n = 0; n < AXES; n++) shift[n] = (double)image[n] * axis_length(&grid->axis[n]);
      if (scene->status == STATUS_OK)
        scene->status = body_hit(&scene->bodies[solid], grid, segment, shift, hits, &scene->error);
    }
    for (int64_t n = before; n < hits->count; n++) {
      Hit hit = hits->items[n];
      hit.owner = solid;
      int64_t place = n;
      for (; place > 0 && comes_before(&hit, &hits->items[place - 1]); place--)
        hits->items[place] = hits->items[place - 1];
      hits->items[place] = hit;
    }
    scene->depths[solid] = 0;
  }
}

static int present_solid(const Scene *scene) {
  int outer = scene->last_inverted;
  for (int n = scene->spec->solids.count - 1; n >= 0; n--) {
    if (scene->depths[n] <= 0) continue;
    if (!scene->spec->solids.items[n].invert) return n;
    outer = NO_SOLID;
  }
  return outer;
}

static bool ends_in_solid(const Trace *trace) {
  const int64_t count = trace->crossings.count;
  return count > 0 ? trace->crossings.items[count - 1].enters : trace->solid != NO_SOLID;
}

// What rounding leaves between two shapes that touch is dropped. A solid sheet stays.
static void add_crossing(Scene *scene, const Hit *hit, int axis) {
  Trace *trace = &scene->trace;
  Crossing crossing = {hit->at, .solid = (int)hit->owner, .enters = !ends_in_solid(trace)};
  if (trace->crossings.count > 0 &&
      hit->at - trace->crossings.items[trace->crossings.count - 1].at < scene->tolerance[axis] &&
      (crossing.enters || scene->spec->solids.items[crossing.solid].invert)) {
    trace->crossings.count--;
    return;
  }
  for (int n = 0; n < AXES; n++)
    if (!axis_is_flat(&scene->spec->grid.axis[n])) crossing.normal[n] = hit->normal[n];
  if (!(dot(crossing.normal, crossing.normal) > 0)) crossing.normal[axis] = 1;
  const double length = sqrt(dot(crossing.normal, crossing.normal));
  const double scale = ((crossing.normal[axis] < 0) == crossing.enters ? 1 : -1) / length;
  for (int n = 0; n < AXES; n++) crossing.normal[n] *= scale;
  LIST_ADD(&trace->crossings, crossing);
}

static double held_inside(const Scene *scene, int axis, double coordinate) {
  const double lo = scene->box.lo[axis], hi = scene->box.hi[axis];
  if (axis_is_flat(&scene->spec->grid.axis[axis])) return 0.5 * (lo + hi);
  return held_between(coordinate, lo + scene->tolerance[axis], hi - scene->tolerance[axis]);
}

// Goes on with the part of the segment in the image of the box that lies `offset` along it.
static void trace_image(Scene *scene, Segment segment, double offset, bool is_first) {
  const int axis = segment.axis;
  segment.from = held_inside(scene, axis, segment.from - offset);
  segment.to = held_inside(scene, axis, segment.to - offset);
  gather_hits(scene, segment);
  const Hit *hit = scene->hits.items, *end = hit + scene->hits.count;
  for (; hit < end && hit->at <= segment.from; hit++) scene->depths[hit->owner] += hit->change;
  const int solid = present_solid(scene);
  Trace *trace = &scene->trace;
  if (is_first) trace->solid = solid;
  if ((solid != NO_SOLID) != ends_in_solid(trace)) {
    const int64_t count = trace->crossings.count;
    const int left = count > 0 ? trace->crossings.items[count - 1].solid : trace->solid;
    add_crossing(scene,
                 &(Hit){scene->box.lo[axis] + offset, .owner = solid == NO_SOLID ? left : solid},
                 axis);
  }
  for (; hit < end && hit->at < segment.to; hit++) {
    scene->depths[hit->owner] += hit->change;
    if ((present_solid(scene) != NO_SOLID) == ends_in_solid(trace)) continue;
    Hit moved = *hit;
    moved.at += offset;
    add_crossing(scene, &moved, axis);
  }
}

const Trace *scene_trace(Scene *scene, Segment segment) {
  const Grid *grid = &scene->spec->grid;
  const GridAxis *along = &grid->axis[segment.axis];
  for (int n = 0; n < AXES; n++)
    segment.through[n] =
        held_inside(scene, n, wrapped_coordinate(&grid->axis[n], segment.through[n]));
  scene->trace.crossings.count = 0;
  const int64_t first = (int64_t)periods_before(along, segment.from);
  const int64_t last = (int64_t)periods_before(along, segment.to);
  for (int64_t image = first; image <= last; image++)
    trace_image(scene, segment, (double)image * axis_length(along), image == first);
  return &scene->trace;
}

int scene_solid_at(Scene *scene, const double point[AXES]) {
  return scene_trace(scene, segment_through(point, 0, point[0], point[0]))->solid;
}

static void add_wall(Walls *near, const Crossing *crossing, const double point[AXES], int axis,
                     double width) {
  Wall wall = {.cells_away = fabs(crossing->at - point[axis]) / width, .solid = crossing->solid};
  memcpy(wall.point, point, sizeof wall.point);
  memcpy(wall.normal, crossing->normal, sizeof wall.normal);
  wall.point[axis] = crossing->at;
  int place = near->count++;
  for (; place > 0 && near->walls[place - 1].cells_away > wall.cells_away; place--)
    near->walls[place] = near->walls[place - 1];
  near->walls[place] = wall;
}

Walls scene_walls_near(Scene *scene, const double point[AXES]) {
  Walls near = {.count = 0};
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &scene->spec->grid.axis[axis];
    if (axis_is_flat(along)) continue;
    const double width = axis_width(along, axis_cell_at(along, point[axis])), at = point[axis];
    const Trace *trace =
        scene_trace(scene, segment_through(point, axis, at - SIGHT * width, at + SIGHT * width));
    int64_t next = 0;
    while (next < trace->crossings.count && trace->crossings.items[next].at <= at) next++;
    for (int64_t n = max_int(next - 1, 0); n <= next && n < trace->crossings.count; n++)
      add_wall(&near, &trace->crossings.items[n], point, axis, width);
  }
  return near;
}

bool scene_nearest_wall(Scene *scene, const double point[AXES], Wall *nearest) {
  const Walls near = scene_walls_near(scene, point);
  for (int n = 0; n < near.count; n++)
    if (n == 0 || fabs(wall_distance(&near.walls[n], point)) < fabs(wall_distance(nearest, point)))
      *nearest = near.walls[n];
  return near.count > 0;
}

int scene_solid_near(Scene *scene, const double point[AXES]) {
  const Walls near = scene_walls_near(scene, point);
  return near.count > 0 ? near.walls[0].solid : scene_solid_at(scene, point);
}

double wall_distance(const Wall *wall, const double point[AXES]) {
  double distance = 0;
  for (int axis = 0; axis < AXES; axis++)
    distance += wall->normal[axis] * (point[axis] - wall->point[axis]);
  return distance;
}
