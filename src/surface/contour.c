#include "surface/contour.h"

#include "surface/bricks.h"

typedef struct {
  Index3 cube;
  const Brick *brick;
  const CutCube *cut;
} TakenCube;

typedef struct {
  SurfaceMesh *mesh;
  const EdgeLattice *lattice;
  int surface;
  LIST_OF(Brick) bricks;
  LIST_OF(int64_t) busy; // the bricks in which cubes wait
  IndexMap brick_numbers, point_numbers;
  Brick *recent;            // the last one that was sought
  LIST_OF(TakenCube) stack; // of those that are still to be added to the mesh
  Arena arena;
  Error *error;
} Contour;

// Returns NULL if none of the brick's cubes has been wanted.
static Brick *brick_of(Contour *contour, Index3 cube) {
  if (contour->recent && brick_holds(contour->recent, cube)) return contour->recent;
  const int64_t key = edge_lattice_key(contour->lattice, brick_corner(cube).at, 0);
  const int64_t number = index_map_find(&contour->brick_numbers, key);
  contour->recent = number == NO_INDEX ? NULL : &contour->bricks.items[number];
  return contour->recent;
}

static Status add_brick(Contour *contour, Index3 corner) {
  index_map_add(&contour->brick_numbers, edge_lattice_key(contour->lattice, corner.at, 0),
                contour->bricks.count);
  LIST_ADD(&contour->bricks, (Brick){corner});
  contour->recent = NULL;
  TRY(LIST_CHECK(&contour->brick_numbers, contour->error));
  return LIST_CHECK(&contour->bricks, contour->error);
}

static Status want_cube(Contour *contour, Index3 cube) {
  Brick *brick;
  while (!(brick = brick_of(contour, cube))) TRY(add_brick(contour, brick_corner(cube)));
  if (*brick_state(brick, cube) != CUBE_UNWANTED) return STATUS_OK;
  if (brick->waiting.count == 0) LIST_ADD(&contour->busy, brick - contour->bricks.items);
  brick_want(brick, cube);
  TRY(LIST_CHECK(&brick->waiting, contour->error));
  return LIST_CHECK(&contour->busy, contour->error);
}

static void triangulate_bricks(void *worker, void *context, Batch batch) {
  (void)worker;
  const Contour *contour = context;
  SolidSet own = solid_set_fork(contour->lattice->solid_set);
  EdgeLattice lattice = *contour->lattice;
  lattice.solid_set = &own;
  for (int64_t n = batch.first; n < batch.end; n++)
    brick_triangulate(&contour->bricks.items[contour->busy.items[n]], lattice, contour->surface);
  solid_set_join(contour->lattice->solid_set, &own, batch.first);
}

// Triangulates the busy bricks. Those that the surface leads to from them are then the busy ones.
static Status follow_surface(Contour *contour, bool is_shared) {
  const int64_t done = contour->busy.count;
  tasks_run((Tasks){triangulate_bricks, contour, done, is_shared ? 1 : done});
  TRY(solid_set_status(contour->lattice->solid_set, contour->error));
  for (int64_t n = 0; n < done; n++) {
    const int64_t own = contour->busy.items[n];
    TRY(LIST_CHECK(&contour->bricks.items[own], contour->error));
    const Index3 *exits = contour->bricks.items[own].exits.items;
    while (contour->bricks.items[own].exits.count > 0)
      TRY(want_cube(contour, exits[--contour->bricks.items[own].exits.count]));
  }
  contour->busy.count -= done;
  memmove(contour->busy.items, contour->busy.items + done,
          (size_t)contour->busy.count * sizeof *contour->busy.items);
  return STATUS_OK;
}

static void push_cube(Contour *contour, Index3 cube) {
  if (!box_contains(contour->lattice->cubes, cube.at)) return;
  Brick *brick = brick_of(contour, cube);
  if (!brick || *brick_state(brick, cube) < CUBE_CUT) return;
  CutCube *cut = &brick->cubes.items[*brick_state(brick, cube) - CUBE_CUT];
  if (cut->is_taken) return;
  cut->is_taken = true;
  LIST_ADD(&contour->stack, (TakenCube){cube, brick, cut});
}

static int64_t number_of_point(Contour *contour, const CubePoint *point) {
  if (point->key == NO_INDEX) return mesh_add_point(contour->mesh, point->point);
  const int64_t known = index_map_find(&contour->point_numbers, point->key);
  if (known != NO_INDEX) return known;
  const int64_t number = mesh_add_point(contour->mesh, point->point);
  index_map_add(&contour->point_numbers, point->key, number);
  if (point->is_twin && number > 0) mesh_connect(contour->mesh, number - 1, number);
  return number;
}

static void add_to_mesh(Contour *contour, TakenCube taken) {
  const Brick *brick = taken.brick;
  const CutCube *cut = taken.cut;
  int64_t numbers[MOST_CUBE_POINTS];
  for (int n = 0; n < cut->points; n++)
    numbers[n] = number_of_point(contour, &brick->points.items[cut->first_point + n]);
  for (int n = 0; n < cut->triangles; n++) {
    const int16_t *own = brick->triangles.items[cut->first_triangle + n].corners;
    const MeshTriangle triangle = {{numbers[own[0]], numbers[own[1]], numbers[own[2]]}};
    LIST_ADD(&contour->mesh->triangles, triangle);
    mesh_connect(contour->mesh, triangle.corners[0], triangle.corners[1]);
    mesh_connect(contour->mesh, triangle.corners[0], triangle.corners[2]);
  }
  for (int face = 0; face < AXES * SIDES; face++)
    if (cut->leads_on[face])
      push_cube(contour, index_beside(taken.cube.at, face / SIDES, outward(face % SIDES)));
}

// The threads triangulate the bricks. One depth-first search then numbers the points and triangles.
static Status find_mesh(Contour *contour, const WallSample *samples, int64_t count) {
  const EdgeLattice *lattice = contour->lattice;
  const Grid *grid = &lattice->solid_set->config->grid;
  const bool is_shared = count >= POINTS_WORTH_THREADS;
  Index3 *cells;
  TRY_ALLOC(&contour->arena, cells, count, contour->error);
#pragma omp parallel for if (is_shared)
  for (int64_t n = 0; n < count; n++)
    for (int axis = 0; axis < AXES; axis++)
      cells[n].at[axis] = axis_cell_at(&grid->axis[axis], samples[n].position[axis]);
  for (int64_t n = 0; n < count; n++) {
    const Box around = edge_lattice_around(lattice, cells[n].at);
    FOR_EACH_CELL(at, around) TRY(want_cube(contour, index_beside(at, 0, 0)));
  }
  while (contour->busy.count > 0) TRY(follow_surface(contour, is_shared));
  int64_t left = 0;
  for (int64_t n = 0; n < contour->bricks.count; n++) left += contour->bricks.items[n].cubes.count;
  for (int64_t n = 0; n < count && left > 0; n++) {
    const Box around = edge_lattice_around(lattice, cells[n].at);
    FOR_EACH_CELL(at, around) push_cube(contour, index_beside(at, 0, 0));
    for (; contour->stack.count > 0; left--)
      add_to_mesh(contour, contour->stack.items[--contour->stack.count]);
  }
  TRY(LIST_CHECK(&contour->stack, contour->error));
  TRY(LIST_CHECK(&contour->point_numbers, contour->error));
  return mesh_check(contour->mesh, contour->error);
}

Status contour_surface(SurfaceMesh *mesh, const EdgeLattice *lattice, int surface,
                       const WallSample *samples, int64_t count, Error *error) {
  Contour contour = {mesh, lattice, surface, .error = error};
  *mesh = (SurfaceMesh){0};
  const Status status = find_mesh(&contour, samples, count);
  for (int64_t n = 0; n < contour.bricks.count; n++) brick_release(&contour.bricks.items[n]);
  free(contour.bricks.items);
  free(contour.busy.items);
  free(contour.brick_numbers.slots);
  free(contour.point_numbers.slots);
  free(contour.stack.items);
  arena_release(&contour.arena);
  return status;
}
