// Rectilinear partitioning (Nicol, J. Parallel Distrib. Comput. 23, 1994). The cuts along each axis
// share a weight evenly, and the split with the quickest slowest rank wins.
#include "parallel/balance.h"

// A solid cell's work, in sweeps that skip nothing, and that of a shared face, over a fluid cell's.
static const double SOLID_WORK = 0.03, FACE_WORK = 0.5;

// A new split must take at most this part of the time, since the geometry is then found again.
static const double WORTHWHILE = 0.85;

// The weight of a plane of cells is its part of the fluid, blended with its part of the cells by
// each of these in turn. Larger ones serve where the memory limits a rank.
static const double EVENNESS[] = {0.05, 0.2, 0.4, 0.7};

typedef struct {
  const FluidMap *map;
  const World *world;
  double *fluid_below[AXES]; // for each node, the part of the fluid that lies below it
  Partition trial, best;
  int64_t least_work;
} Search;

static Status find_profile(Search *search, int axis, Arena *arena, Error *error) {
  const Box whole = search->map->whole;
  const int64_t cells = whole.hi[axis];
  TRY_ALLOC(arena, search->fluid_below[axis], cells + 1, error);
  double *below = search->fluid_below[axis], plane = 0;
  for (int64_t n = 0; n < cells; n++) {
    if (n % BLOCK_EDGE == 0)
      plane = (double)fluid_map_count(search->map, box_with_range(whole, axis, n, n + 1));
    below[n + 1] = below[n] + plane;
  }
  for (int64_t n = 1; n <= cells; n++) below[n] /= below[cells];
  return STATUS_OK;
}

static Status prepare(Search *search, Arena *arena, Error *error) {
  for (int axis = 0; axis < AXES; axis++) {
    TRY(find_profile(search, axis, arena, error));
    TRY_ALLOC(arena, search->trial.cuts[axis], search->world->ranks + 1, error);
    TRY_ALLOC(arena, search->best.cuts[axis], search->world->ranks + 1, error);
  }
  return STATUS_OK;
}

// Cuts at even nodes keep the two children of a coarse cell on one rank, which saves messages.
static void place_cuts(Search *search, int axis, double evenness) {
  const int64_t cells = search->map->whole.hi[axis], parts = search->trial.parts[axis];
  const int64_t unit = cells >= 8 * parts ? 2 : 1;
  const double *fluid = search->fluid_below[axis];
  int64_t *cuts = search->trial.cuts[axis];
  for (int64_t part = 1; part < parts; part++) {
    int64_t node = cuts[part - 1] + unit;
    for (; node + unit * (parts - part + 1) <= cells; node += unit) {
      const double halfway = (1 - evenness) * (fluid[node] + fluid[node + unit]) +
                             evenness * (double)(2 * node + unit) / (double)cells;
      if (halfway >= 2 * (double)part / (double)parts) break;
    }
    cuts[part] = node;
  }
  cuts[parts] = cells;
}

// The work of the slowest rank, or INT64_MAX if one has too many cells.
static int64_t most_work(const Search *search, const Partition *partition) {
  const FluidMap *map = search->map;
  const Box own = partition_box(partition, search->world->rank);
  int64_t work = INT64_MAX;
  if (box_cells(own) <= MOST_CELLS_OVER_MEAN * (box_cells(map->whole) / search->world->ranks)) {
    const double extent[AXES] = {(double)box_extent(own, 0), (double)box_extent(own, 1),
                                 (double)box_extent(own, 2)};
    work = fluid_map_count(map, own) +
           (int64_t)(SOLID_WORK * (double)box_cells(own) +
                     FACE_WORK * partition_shared_surface(extent, map->periodic, partition->parts));
  }
  world_max(search->world, &work, 1);
  return work;
}

static void try_parts(Search *search, const int parts[AXES]) {
  for (int axis = 0; axis < AXES; axis++)
    if (parts[axis] > search->map->whole.hi[axis]) return;
  memcpy(search->trial.parts, parts, sizeof search->trial.parts);
  for (int n = 0; n < COUNT_OF(EVENNESS); n++) {
    for (int axis = 0; axis < AXES; axis++) place_cuts(search, axis, EVENNESS[n]);
    const int64_t work = most_work(search, &search->trial);
    if (work >= search->least_work) continue;
    search->least_work = work;
    for (int axis = 0; axis < AXES; axis++) {
      search->best.parts[axis] = parts[axis];
      memcpy(search->best.cuts[axis], search->trial.cuts[axis],
             (size_t)(parts[axis] + 1) * sizeof(int64_t));
    }
  }
}

Status balance_partition(Partition *partition, bool keeps_parts, const FluidMap *map,
                         const World *world, bool *is_changed, Arena *arena, Error *error) {
  Search search = {.map = map, .world = world};
  TRY(world_agree(world, prepare(&search, arena, error), error));
  const int64_t to_beat = (int64_t)(WORTHWHILE * (double)most_work(&search, partition));
  search.least_work = to_beat;
  if (keeps_parts) try_parts(&search, partition->parts);
  for (int x = 1; x <= world->ranks && !keeps_parts; x++)
    for (int y = 1; world->ranks % x == 0 && y <= world->ranks / x; y++)
      if (world->ranks / x % y == 0) try_parts(&search, (int[]){x, y, world->ranks / x / y});
  *is_changed = search.least_work < to_beat;
  if (*is_changed) *partition = search.best;
  return STATUS_OK;
}
