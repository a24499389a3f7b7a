#include "output/row_aggregation.h"

static int count_mates(const RowAggregator *rows) { return rows->level->shape.partition.parts[0]; }

// The part of the slab that a mate gets.
static Box fraction_of(const RowAggregator *rows, Box slab, int mate) {
  const int64_t first = slab.lo[rows->axis], extent = box_extent(slab, rows->axis);
  return box_with_range(slab, rows->axis, first + extent * mate / count_mates(rows),
                        first + extent * (mate + 1) / count_mates(rows));
}

static Box part_held_by(const RowAggregator *rows, Box fraction, int rank) {
  const Box held = level_points_of(rows->level, partition_box(&rows->level->shape.partition, rank),
                                   rows->staggered);
  return box_with_range(fraction, 0, held.lo[0], held.hi[0]);
}

Status row_aggregator_prepare(RowAggregator *rows, Box largest_slab, Arena *arena, Error *error) {
  const int mates = count_mates(rows);
  rows->axis = box_extent(largest_slab, 2) >= mates ? 2 : 1;
  const Box fraction = fraction_of(rows, largest_slab, mates - 1); // None is larger than the last.
  TRY_ALLOC(arena, rows->values, box_cells(fraction) * rows->cell_bytes, error);
  if (mates == 1) return STATUS_OK;
  const Box part =
      box_with_range(fraction, 0, 0, divide_up(box_extent(fraction, 0), mates) + SIDES);
  TRY_ALLOC(arena, rows->given, box_cells(part) * rows->cell_bytes, error);
  TRY_ALLOC(arena, rows->taken, box_cells(part) * rows->cell_bytes, error);
  return STATUS_OK;
}

static void insert(const RowAggregator *rows, Box fraction, Box part, const char *values) {
  const int64_t bytes = box_extent(part, 0) * rows->cell_bytes;
  char *first = rows->values + (part.lo[0] - fraction.lo[0]) * rows->cell_bytes;
  for (int64_t row = 0; row < box_extent(part, 1) * box_extent(part, 2); row++)
    memcpy(first + row * box_extent(fraction, 0) * rows->cell_bytes, values + row * bytes,
           (size_t)bytes);
}

Box row_aggregator_gather(const RowAggregator *rows, Box slab) {
  const World *world = rows->level->world;
  const int mates = count_mates(rows), own = world->rank % mates, first_rank = world->rank - own;
  const Box fraction = fraction_of(rows, slab, own);
  if (mates == 1) rows->download(rows->context, fraction, rows->values);
  for (int turn = 0; turn < mates && mates > 1; turn++) {
    const int to = (own + turn) % mates, from = (own + mates - turn) % mates;
    const Box given = part_held_by(rows, fraction_of(rows, slab, to), world->rank);
    const Box taken = part_held_by(rows, fraction, first_rank + from);
    rows->download(rows->context, given, rows->given);
    if (turn > 0)
      world_pass(world, (Parcel){first_rank + to, rows->given, box_cells(given) * rows->cell_bytes},
                 (Parcel){first_rank + from, rows->taken, box_cells(taken) * rows->cell_bytes});
    insert(rows, fraction, taken, turn > 0 ? rows->taken : rows->given);
  }
  return fraction;
}
