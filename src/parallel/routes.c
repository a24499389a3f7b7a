#include "parallel/routes.h"

// Along one axis: an index that the receiver wants, and the index at which the sender holds its
// value. Along x, the pair may stand for a run of `length` cells of one colour.
typedef struct {
  int64_t wanted, held, length;
} Pair;

// The `displaced` pairs, whose two indices differ because of periodicity, come first.
typedef struct {
  Pair *pairs;
  int64_t count, displaced;
} Pairing;

typedef struct {
  const RoutePlan *plan;
  Pairing along[AXES]; // for the current sender and receiver
} Finder;

static void wanted_range(const RoutePlan *plan, int axis, int part, int64_t *lo, int64_t *hi) {
  const int64_t *cuts = plan->partition->cuts[axis];
  const int *depth = plan->depth[axis];
  const int64_t cells = cuts[plan->partition->parts[axis]], beyond = !plan->periodic[axis];
  *lo = *depth == WHOLE_GRID ? -beyond : cuts[part] - depth[SIDE_LOW] * plan->layout.reach[axis];
  *hi = *depth == WHOLE_GRID ? cells : cuts[part + 1] + depth[SIDE_HIGH] * plan->layout.reach[axis];
  if (*hi == cells) *hi += beyond;
  if (plan->deep_halo && beyond) *lo = max_int(*lo, 0), *hi = min_int(*hi, cells);
}

// The pairs that are not displaced are consecutive cells, so every second one is adjacent in
// memory.
static void join_into_runs(Pairing *pairing) {
  int64_t kept = pairing->displaced, next = kept;
  for (; next + 2 * (int64_t)RUN_LENGTH <= pairing->count; next += 2 * (int64_t)RUN_LENGTH) {
    for (int half = 0; half < 2; half++) {
      pairing->pairs[kept] = pairing->pairs[next + half];
      pairing->pairs[kept++].length = RUN_LENGTH;
    }
  }
  while (next < pairing->count) pairing->pairs[kept++] = pairing->pairs[next++];
  pairing->count = kept;
}

static void pair_up(Pairing *pairing, const RoutePlan *plan, int axis, int receiver, int sender) {
  const int64_t *cuts = plan->partition->cuts[axis];
  const int64_t cells = cuts[plan->partition->parts[axis]];
  int64_t lo, hi;
  wanted_range(plan, axis, receiver, &lo, &hi);
  pairing->count = 0;
  for (int displaced = 1; displaced >= 0; displaced--) {
    for (int64_t wanted = lo; wanted < hi; wanted++) {
      const bool outside = wanted < 0 || wanted >= cells;
      const int64_t held = outside && plan->periodic[axis] ? wrap_int(wanted, cells) : wanted;
      const int64_t nearest = min_int(max_int(held, 0), cells - 1);
      if (nearest >= cuts[sender] && nearest < cuts[sender + 1] && (held != wanted) == displaced)
        pairing->pairs[pairing->count++] = (Pair){wanted, held, 1};
    }
    if (displaced) pairing->displaced = pairing->count;
  }
  if (axis == 0) join_into_runs(pairing);
}

typedef enum { LIST_SENT, LIST_RECEIVED, LIST_COPIED } ListKind;

static int64_t receiver_element(const RoutePlan *plan, const int64_t at[AXES]) {
  if (!plan->deep_halo) return layout_index(&plan->layout, at);
  const Box own = partition_box(plan->partition, plan->rank);
  return deep_halo_element(plan->deep_halo, &plan->layout, own.lo[0], at[0] - own.lo[0],
                           at[1] - own.lo[1], at[2] - own.lo[2]);
}

// The first pass, before the list is allocated, only counts the move.
static void add_move(RouteList *list, const RoutePlan *plan, ListKind kind, Pair x, Pair y,
                     Pair z) {
  const int64_t wanted[AXES] = {x.wanted, y.wanted, z.wanted},
                held[AXES] = {x.held, y.held, z.held};
  if (list->moves)
    list->moves[list->move_count] = (Move){
        .from = kind == LIST_RECEIVED ? list->element_count : layout_index(&plan->layout, held),
        .to = kind == LIST_SENT ? list->element_count : receiver_element(plan, wanted),
        .length = x.length};
  list->move_count++;
  list->element_count += x.length;
}

// A rank does not copy the values that are in their place already.
static void list_route(RouteList *list, Finder *finder, ListKind kind, int peer) {
  const RoutePlan *plan = finder->plan;
  int receiver[AXES], sender[AXES];
  partition_place(plan->partition, kind == LIST_SENT ? peer : plan->rank, receiver);
  partition_place(plan->partition, kind == LIST_SENT ? plan->rank : peer, sender);
  for (int axis = AXES - 1; axis >= 0; axis--) {
    pair_up(&finder->along[axis], plan, axis, receiver[axis], sender[axis]);
    if (finder->along[axis].count == 0) return;
  }
  const Pairing *x = &finder->along[0], *y = &finder->along[1], *z = &finder->along[2];
  for (int64_t k = 0; k < z->count; k++) {
    for (int64_t j = 0; j < y->count; j++) {
      const bool row_in_place = kind == LIST_COPIED && k >= z->displaced && j >= y->displaced;
      for (int64_t i = 0; i < (row_in_place ? x->displaced : x->count); i++)
        add_move(list, plan, kind, x->pairs[i], y->pairs[j], z->pairs[k]);
    }
  }
}

static void visit_peers(RouteList *list, Finder *finder, ListKind kind) {
  list->move_count = list->element_count = list->route_count = 0;
  for (int peer = 0; peer < partition_ranks(finder->plan->partition); peer++) {
    if ((peer == finder->plan->rank) != (kind == LIST_COPIED)) continue;
    const int64_t first = list->element_count;
    list_route(list, finder, kind, peer);
    if (list->element_count == first) continue;
    if (list->routes)
      list->routes[list->route_count] = (Route){peer, first, list->element_count - first};
    list->route_count++;
  }
}

static Status find_list(RouteList *list, Finder *finder, ListKind kind, Arena *arena,
                        Error *error) {
  *list = (RouteList){0};
  visit_peers(list, finder, kind);
  TRY_ALLOC(arena, list->moves, list->move_count, error);
  TRY_ALLOC(arena, list->routes, list->route_count, error);
  visit_peers(list, finder, kind);
  return STATUS_OK;
}

Status routes_find(Routes *routes, const RoutePlan *plan, Arena *arena, Error *error) {
  Finder finder = {.plan = plan};
  for (int axis = 0; axis < AXES; axis++) {
    const int64_t cells = plan->partition->cuts[axis][plan->partition->parts[axis]];
    TRY_ALLOC(arena, finder.along[axis].pairs, cells + 2 * (int64_t)DEEP_HALO_DEPTH, error);
  }
  TRY(find_list(&routes->sent, &finder, LIST_SENT, arena, error));
  TRY(find_list(&routes->received, &finder, LIST_RECEIVED, arena, error));
  return find_list(&routes->copied, &finder, LIST_COPIED, arena, error);
}
