#include "formats/row_aggregation.h"

static int count_peers(const RowAggregator *rows) { return rows->level->shape.partition.parts[0]; }

// Returns the block of the slab that a peer writes.
static Box block_of(const RowAggregator *rows, Box slab, int peer) {
  const int64_t first = slab.lo[rows->axis], extent = box_extent(slab, rows->axis);
  return box_with_range(slab, rows->axis, first + extent * peer / count_peers(rows),
                        first + extent * (peer + 1) / count_peers(rows));
}

static Box part_held_by(const RowAggregator *rows, Box block, int rank) {
  const Box held = level_points_of(rows->level, partition_box(&rows->level->shape.partition, rank),
                                   rows->staggered);
  return box_with_range(block, 0, held.lo[0], held.hi[0]);
}

Status row_aggregator_prepare(RowAggregator *rows, Box largest_slab, Arena *arena, Error *error) {
  const int peers = count_peers(rows);
  rows->axis = box_extent(largest_slab, 2) >= peers ? 2 : 1;
  const Box block = block_of(rows, largest_slab, peers - 1); // The last is the largest.
  TRY_ALLOC(arena, rows->values, box_cells(block) * rows->cell_bytes, error);
  if (peers == 1) return STATUS_OK;
  const Box part = box_with_range(block, 0, 0, divide_up(box_extent(block, 0), peers) + SIDES);
  TRY_ALLOC(arena, rows->sent, box_cells(part) * rows->cell_bytes, error);
  TRY_ALLOC(arena, rows->received, box_cells(part) * rows->cell_bytes, error);
  return STATUS_OK;
}

static void copy_into_block(const RowAggregator *rows, Box block, Box part, const char *values) {
  const int64_t bytes = box_extent(part, 0) * rows->cell_bytes;
  char *first = rows->values + (part.lo[0] - block.lo[0]) * rows->cell_bytes;
  for (int64_t row = 0; row < box_extent(part, 1) * box_extent(part, 2); row++)
    memcpy(first + row * box_extent(block, 0) * rows->cell_bytes, values + row * bytes,
           (size_t)bytes);
}

Box row_aggregator_gather(const RowAggregator *rows, Box slab) {
  const World *world = rows->level->world;
  const int peers = count_peers(rows), own = world->rank % peers, first_rank = world->rank - own;
  const Box block = block_of(rows, slab, own);
  if (peers == 1) rows->download(rows->context, block, rows->values);
  for (int shift = 0; shift < peers && peers > 1; shift++) {
    const int to = (own + shift) % peers, from = (own + peers - shift) % peers;
    const Box sent = part_held_by(rows, block_of(rows, slab, to), world->rank);
    const Box received = part_held_by(rows, block, first_rank + from);
    rows->download(rows->context, sent, rows->sent);
    if (shift > 0)
      world_sendrecv(
          world, (Message){first_rank + to, rows->sent, box_cells(sent) * rows->cell_bytes},
          (Message){first_rank + from, rows->received, box_cells(received) * rows->cell_bytes});
    copy_into_block(rows, block, received, shift > 0 ? rows->received : rows->sent);
  }
  return block;
}
