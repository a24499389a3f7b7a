#include "grid/extend.h"

#include <math.h>

#include "base/list.h"

typedef LIST_OF(Index3) Indices;

typedef struct {
  Index3 place;
  double value;
} Filled;

typedef struct {
  const Level *level;
  Field field;
  bool *wanted;
  Indices front; // the wanted points next to the previous layer
  Indices edges; // the wanted points next to the halo, where another rank's layer may arrive
  LIST_OF(Filled) layer;
} Extension;

static bool is_wanted(const Extension *extension, const int64_t at[AXES]) {
  const Box owned = extension->level->owned;
  return box_contains(owned, at) && extension->wanted[box_position(owned, at)];
}

static bool is_at_edge(const Level *level, const int64_t at[AXES]) {
  for (int n = 0; n < AXES * SIDES; n++)
    if (!box_contains(level->owned, level_neighbour(level, at, n / SIDES, n % SIDES).at))
      return true;
  return false;
}

static void try_point(Extension *extension, const int64_t at[AXES]) {
  if (!is_wanted(extension, at)) return;
  const Level *level = extension->level;
  double sum = 0;
  int count = 0;
  for (int n = 0; n < AXES * SIDES; n++) {
    const Index3 beside = level_neighbour(level, at, n / SIDES, n % SIDES);
    const double value = *host_value(level, extension->field, beside.at);
    if (!isnan(value)) sum += value, count++;
  }
  if (count == 0) return;
  extension->wanted[box_position(level->owned, at)] = false;
  LIST_ADD(&extension->layer, (Filled){{{at[0], at[1], at[2]}}, sum / count});
}

static void find_first_layer(Extension *extension) {
  FOR_EACH_CELL(at, extension->level->owned) {
    try_point(extension, at);
    if (is_wanted(extension, at) && is_at_edge(extension->level, at))
      LIST_ADD(&extension->edges, (Index3){{at[0], at[1], at[2]}});
  }
}

static void find_next_layer(Extension *extension) {
  extension->layer.count = 0;
  for (int64_t n = 0; n < extension->front.count; n++)
    try_point(extension, extension->front.items[n].at);
  for (int64_t n = 0; n < extension->edges.count; n++)
    try_point(extension, extension->edges.items[n].at);
}

static void store_layer(Extension *extension) {
  const Level *level = extension->level;
  extension->front.count = 0;
  for (int64_t item = 0; item < extension->layer.count; item++) {
    const Filled filled = extension->layer.items[item];
    *host_value(level, extension->field, filled.place.at) = filled.value;
    for (int n = 0; n < AXES * SIDES; n++) {
      const Index3 beside = level_neighbour(level, filled.place.at, n / SIDES, n % SIDES);
      if (is_wanted(extension, beside.at)) LIST_ADD(&extension->front, beside);
    }
  }
  level_exchange(level, &extension->field, 1, 1);
}

static bool any_rank_has_layer(const Extension *extension) {
  int64_t count = extension->layer.count;
  world_max(extension->level->world, &count, 1);
  return count > 0;
}

static Status check_lists(const Extension *extension, Error *error) {
  TRY(LIST_CHECK(&extension->front, error));
  TRY(LIST_CHECK(&extension->edges, error));
  return LIST_CHECK(&extension->layer, error);
}

Status field_extend(const Level *level, Field field, bool *wanted, Error *error) {
  Extension extension = {level, field};
  extension.wanted = wanted;
  level_exchange(level, &field, 1, 1);
  for (find_first_layer(&extension); any_rank_has_layer(&extension); find_next_layer(&extension))
    store_layer(&extension);
  const Status status = check_lists(&extension, error);
  free(extension.front.items);
  free(extension.edges.items);
  free(extension.layer.items);
  return world_agree(level->world, status, error);
}
