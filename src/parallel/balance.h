// Splits a grid that is mostly solid so that the ranks get equal work, not equal numbers of cells.
#pragma once

#include "parallel/fluid_map.h"
#include "parallel/partition.h"

// No rank gets more than this times the mean number of cells, since solid cells take memory too.
enum { MOST_CELLS_OVER_MEAN = 3 };

// Replaces `partition` if another is clearly quicker, and says so in `is_changed`. With
// `keeps_parts`, only the cuts may move. Collective, and all ranks get the same status.
Status balance_partition(Partition *partition, bool keeps_parts, const FluidMap *map,
                         const World *world, bool *is_changed, Arena *arena, Error *error);
