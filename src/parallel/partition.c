#include "parallel/partition.h"

#include <inttypes.h>

// Cuts normal to x cost more, since they shorten the inner loops and their cells lie far apart in
// memory.
double partition_shared_surface(const double extent[AXES], const bool periodic[AXES],
                                const int parts[AXES]) {
  const double cost[AXES] = {3, 1.01, 1};
  double surface = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const int sides = parts[axis] == 1 ? 0 : parts[axis] == 2 && !periodic[axis] ? 1 : 2;
    surface += cost[axis] * sides * extent[(axis + 1) % AXES] * extent[(axis + 2) % AXES];
  }
  return surface;
}

// Leaves `best` as it is if the ranks cannot all be given a cell.
static bool find_best_split(const int64_t cells[AXES], const bool periodic[AXES], int ranks,
                            int best[AXES]) {
  double least = -1;
  for (int x = 1; x <= ranks && x <= cells[0]; x++) {
    for (int y = 1; ranks % x == 0 && y <= ranks / x && y <= cells[1]; y++) {
      const int parts[AXES] = {x, y, ranks / x / y};
      if (ranks / x % y != 0 || parts[2] > cells[2]) continue;
      double extent[AXES];
      for (int axis = 0; axis < AXES; axis++)
        extent[axis] = (double)divide_up(cells[axis], parts[axis]);
      const double surface = partition_shared_surface(extent, periodic, parts);
      if (least >= 0 && surface >= least) continue;
      least = surface;
      memcpy(best, parts, sizeof parts);
    }
  }
  return least >= 0;
}

static Status check_split(const int64_t cells[AXES], int ranks, const int parts[AXES],
                          Error *error) {
  const double product = (double)parts[0] * parts[1] * parts[2];
  if (parts[0] < 1 || parts[1] < 1 || parts[2] < 1 || product != ranks)
    return FAIL(error, STATUS_BAD_INPUT, "--split %d,%d,%d is for %.0f ranks, but this run has %d",
                parts[0], parts[1], parts[2], product, ranks);
  for (int axis = 0; axis < AXES; axis++)
    if (parts[axis] > cells[axis])
      return FAIL(error, STATUS_BAD_INPUT,
                  "--split puts %d ranks along %c, where the grid has only %" PRId64 " cell%s",
                  parts[axis], AXIS_NAMES[axis], cells[axis], cells[axis] == 1 ? "" : "s");
  return STATUS_OK;
}

Status partition_choose(const int64_t cells[AXES], const bool periodic[AXES], int ranks,
                        int parts[AXES], Error *error) {
  if (parts[0] || parts[1] || parts[2]) return check_split(cells, ranks, parts, error);
  if (find_best_split(cells, periodic, ranks, parts)) return STATUS_OK;
  int fewer = ranks - 1, unused[AXES];
  while (fewer > 1 && !find_best_split(cells, periodic, fewer, unused)) fewer--;
  return FAIL(error, STATUS_BAD_INPUT,
              "%d ranks are more than a grid of %" PRId64 " x %" PRId64 " x %" PRId64
              " cells can take: no split gives each rank a cell. Use %d",
              ranks, cells[0], cells[1], cells[2], fewer);
}

Status partition_evenly(Partition *partition, const int64_t cells[AXES], const int parts[AXES],
                        Arena *arena, Error *error) {
  for (int axis = 0; axis < AXES; axis++) {
    partition->parts[axis] = parts[axis];
    TRY_ALLOC(arena, partition->cuts[axis], parts[axis] + 1, error);
    for (int part = 0; part <= parts[axis]; part++)
      partition->cuts[axis][part] = cells[axis] * part / parts[axis];
  }
  return STATUS_OK;
}

int partition_ranks(const Partition *partition) {
  return partition->parts[0] * partition->parts[1] * partition->parts[2];
}

void partition_place(const Partition *partition, int rank, int place[AXES]) {
  for (int axis = 0; axis < AXES; axis++) {
    place[axis] = rank % partition->parts[axis];
    rank /= partition->parts[axis];
  }
}

Box partition_box(const Partition *partition, int rank) {
  int place[AXES];
  partition_place(partition, rank, place);
  Box box;
  for (int axis = 0; axis < AXES; axis++) {
    box.lo[axis] = partition->cuts[axis][place[axis]];
    box.hi[axis] = partition->cuts[axis][place[axis] + 1];
  }
  return box;
}
