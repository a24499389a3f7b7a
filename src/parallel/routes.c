#include "parallel/routes.h"

// Along one axis: a wanted index, and the index that the giver has its value under.
typedef struct {
  int64_t wanted, held;
} Pair;

// The pairs whose two indices differ come first.
typedef struct {
  Pair *pairs;
  int64_t count, displaced;
} Pairing;

typedef struct {
  const RoutePlan *plan;
  Pairing along[AXES]; // for the two ranks being looked at
} Finder;

static void wanted_range(const RoutePlan *plan, int axis, int part, int64_t *lo, int64_t *hi) {
  const int64_t *cuts = plan->partition->cuts[axis];
  const int64_t depth = plan->depth * plan->layout.reach[axis];
  const int64_t cells = cuts[plan->partition->parts[axis]], beyond = !plan->periodic[axis];
  *lo = plan->depth == WHOLE_GRID ? -beyond : cuts[part] - depth;
  *hi = plan->depth == WHOLE_GRID ? cells : cuts[part + 1] + depth;
  if (*hi == cells) *hi += beyond;
}

static void pair_up(Pairing *pairing, const RoutePlan *plan, int axis, int taker, int giver) {
  const int64_t *cuts = plan->partition->cuts[axis];
  const int64_t cells = cuts[plan->partition->parts[axis]];
  int64_t lo, hi;
  wanted_range(plan, axis, taker, &lo, &hi);
  pairing->count = 0;
  for (int displaced = 1; displaced >= 0; displaced--) {
    for (int64_t wanted = lo; wanted < hi; wanted++) {
      const bool outside = wanted < 0 || wanted >= cells;
      const int64_t held = outside && plan->periodic[axis] ? wrap_int(wanted, cells) : wanted;
      const int64_t nearest = min_int(max_int(held, 0), cells - 1);
      if (nearest >= cuts[giver] && nearest < cuts[giver + 1] && (held != wanted) == displaced)
        pairing->pairs[pairing->count++] = (Pair){wanted, held};
    }
    if (displaced) pairing->displaced = pairing->count;
  }
}

// Lists the elements of one end of a route, or with `elements` NULL only counts them. A rank does
// not send itself the values that are in their place already.
static int64_t list_route(Finder *finder, int taker, int giver, bool takers_end,
                          int64_t *elements) {
  const RoutePlan *plan = finder->plan;
  int taker_place[AXES], giver_place[AXES];
  partition_place(plan->partition, taker, taker_place);
  partition_place(plan->partition, giver, giver_place);
  for (int axis = AXES - 1; axis >= 0; axis--) {
    pair_up(&finder->along[axis], plan, axis, taker_place[axis], giver_place[axis]);
    if (finder->along[axis].count == 0) return 0;
  }
  const Pairing *x = &finder->along[0], *y = &finder->along[1], *z = &finder->along[2];
  int64_t count = 0;
  for (int64_t k = 0; k < z->count; k++) {
    for (int64_t j = 0; j < y->count; j++) {
      const bool row_in_place = taker == giver && k >= z->displaced && j >= y->displaced;
      const int64_t length = row_in_place ? x->displaced : x->count;
      for (int64_t i = 0; elements && i < length; i++) {
        const int64_t wanted[AXES] = {x->pairs[i].wanted, y->pairs[j].wanted, z->pairs[k].wanted};
        const int64_t held[AXES] = {x->pairs[i].held, y->pairs[j].held, z->pairs[k].held};
        elements[count + i] = layout_index(&plan->layout, takers_end ? wanted : held);
      }
      count += length;
    }
  }
  return count;
}

// One pass over the peers, which fills the list if it has its memory and otherwise sizes it.
static void visit_peers(RouteList *list, Finder *finder, bool takers_end, bool own) {
  const int rank = finder->plan->rank;
  list->count = list->route_count = 0;
  for (int peer = 0; peer < partition_ranks(finder->plan->partition); peer++) {
    if ((peer == rank) != own) continue;
    const int64_t count =
        list_route(finder, takers_end ? rank : peer, takers_end ? peer : rank, takers_end,
                   list->elements ? list->elements + list->count : NULL);
    if (count == 0) continue;
    if (list->routes) list->routes[list->route_count] = (Route){peer, list->count, count};
    list->route_count++;
    list->count += count;
  }
}

static Status find_list(RouteList *list, Finder *finder, bool takers_end, bool own, Arena *arena,
                        Error *error) {
  *list = (RouteList){0};
  visit_peers(list, finder, takers_end, own);
  TRY_TAKE(arena, list->elements, list->count, error);
  TRY_TAKE(arena, list->routes, list->route_count, error);
  visit_peers(list, finder, takers_end, own);
  return STATUS_OK;
}

Status routes_find(Routes *routes, const RoutePlan *plan, Arena *arena, Error *error) {
  Finder finder = {.plan = plan};
  for (int axis = 0; axis < AXES; axis++) {
    const int64_t cells = plan->partition->cuts[axis][plan->partition->parts[axis]];
    TRY_TAKE(arena, finder.along[axis].pairs, cells + 2 * max_int(plan->depth, 1), error);
  }
  TRY(find_list(&routes->sent, &finder, false, false, arena, error));
  TRY(find_list(&routes->received, &finder, true, false, arena, error));
  TRY(find_list(&routes->copied_from, &finder, false, true, arena, error));
  return find_list(&routes->copied_to, &finder, true, true, arena, error);
}
