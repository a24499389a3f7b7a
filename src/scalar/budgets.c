#include "scalar/budgets.h"

// Sources and fluxes may be out of balance by this share, which the grid's error can explain.
static const double MOST_MISMATCH = 0.01;

// A scalar has no bound once it is this many times what its input adds while fluid crosses the box.
static const double UNBOUNDED = 1e4;

static const double ROUNDING[PRECISIONS] = {1e-12, 1e-6};

Status budgets_create(Budgets *budgets, const Scalars *scalars, const Field *sources, Arena *arena,
                      Error *error) {
  const int regions = (int)scalars->survey->regions.count;
  *budgets = (Budgets){scalars, sources, regions, scalars->count * regions};
  TRY_TAKE(arena, budgets->anchors, budgets->count, error);
  TRY_TAKE(arena, budgets->inputs, budgets->count, error);
  TRY_TAKE(arena, budgets->held_means, budgets->count, error);
  return STATUS_OK;
}

// `entry` is a place in the budgets' arrays.
static ScalarRegion region_of(const Budgets *budgets, int entry) {
  const int scalar = entry / budgets->regions;
  return (ScalarRegion){budgets->scalars->items[scalar].value,
                        budgets->sources[scalar],
                        budgets->scalars->region,
                        budgets->scalars->solid_share,
                        (float)(entry % budgets->regions),
                        .lowest = -INFINITY,
                        .highest = INFINITY};
}

static Tally totals_of(const Budgets *budgets, const ScalarRegion *region) {
  const Level *level = budgets->scalars->level;
  return level_combine(
      level,
      reduce_scalar_totals(level->device, level_sweep(level, region->value.precision), region));
}

static void shift(const Budgets *budgets, const ScalarRegion *region) {
  const Level *level = budgets->scalars->level;
  launch_scalar_shift(level->device, level_sweep(level, region->value.precision), region);
}

// The name of the first, or NULL.
static const char *surface_with_value(const Case *spec, int scalar) {
  for (int n = 0; n < spec->surfaces.count; n++)
    if (scalar_conditions_of(&spec->surfaces.items[n]).values[scalar])
      return spec->surfaces.items[n].name;
  return NULL;
}

static Status refuse(const Budgets *budgets, int entry, double net, Error *error) {
  const Scalars *scalars = budgets->scalars;
  const Grid *grid = &scalars->spec->grid;
  const char *name = scalars->items[entry / budgets->regions].settings->name;
  const Region *region = &scalars->survey->regions.items[entry % budgets->regions];
  Text text = {0};
  text_append(
      &text,
      "%s: [scalar %s] has no steady state: its sources and fluxes %s a net %.6g per unit time",
      scalars->spec->path, name, net > 0 ? "add" : "remove", fabs(net));
  if (budgets->regions > 1) {
    text_append(&text, " in the fluid that begins at ");
    grid_append_cell(grid, box_position(grid_box(grid), region->first.at), &text);
  }
  text_append(&text, ", and that has nowhere to %s. ", net > 0 ? "go" : "come from");
  const char *giver = surface_with_value(scalars->spec, entry / budgets->regions);
  if (giver) text_append(&text, "The value on %s reaches no cell of this fluid. ", giver);
  error_describe(error, "%sGive value.%s on %s, balance them, or set mode = transient",
                 text_string(&text), name,
                 region->has_outlet ? "the outlet that fluid enters by" : "a surface");
  text_release(&text);
  return STATUS_BAD_INPUT;
}

static Anchor anchor_of(const Case *spec, const Touch *touch) {
  if (touch->kind == TOUCH_LINK) return ANCHOR_FIRM;
  if (touch->kind != TOUCH_GHOST) return ANCHOR_NONE;
  return spec->surfaces.items[touch->surface].boundary->type == BOUNDARY_OUTLET ? ANCHOR_OUTLET
                                                                                : ANCHOR_FIRM;
}

static void find_anchors(const Budgets *budgets) {
  const Scalars *scalars = budgets->scalars;
  for (int n = 0; n < scalars->count; n++) {
    const Touches *touches = &scalars->items[n].borders.touches;
    for (const Touch *touch = touches->items; touch < touches->items + touches->count; touch++) {
      int64_t *anchor = &budgets->anchors[n * budgets->regions + touch->region];
      *anchor = max_int(*anchor, anchor_of(scalars->spec, touch));
    }
  }
  world_max(scalars->level->world, budgets->anchors, budgets->count);
}

// A source and a flux may cancel within each cell, down to their rounding.
Status budgets_start(const Budgets *budgets, Error *error) {
  find_anchors(budgets);
  for (int entry = 0; entry < budgets->count; entry++) {
    if (budgets->anchors[entry] == ANCHOR_FIRM) continue;
    ScalarRegion region = region_of(budgets, entry);
    const Tally totals = totals_of(budgets, &region);
    const double volume = tally_sum(&totals, SCALAR_VOLUME),
                 net = tally_sum(&totals, SCALAR_INPUT) / volume;
    const double rounding = ROUNDING[region.source.precision] *
                            budgets->scalars->items[entry / budgets->regions].largest_source;
    budgets->inputs[entry] = tally_sum(&totals, SCALAR_GROSS_INPUT) / volume;
    if (budgets->anchors[entry] != ANCHOR_NONE) continue;
    if (fabs(net) > MOST_MISMATCH * 0.5 * (budgets->inputs[entry] + fabs(net)) + rounding)
      return refuse(budgets, entry, net * volume, error);
    region.source_shift = -net;
    shift(budgets, &region);
  }
  budgets_note_means(budgets);
  return STATUS_OK;
}

static double mean_of(const Budgets *budgets, const ScalarRegion *region) {
  const Tally totals = totals_of(budgets, region);
  return tally_sum(&totals, SCALAR_CONTENT) / tally_sum(&totals, SCALAR_VOLUME);
}

void budgets_note_means(const Budgets *budgets) {
  for (int entry = 0; entry < budgets->count; entry++) {
    const ScalarRegion region = region_of(budgets, entry);
    if (budgets->anchors[entry] == ANCHOR_NONE)
      budgets->held_means[entry] = mean_of(budgets, &region);
  }
}

int budgets_find_unbounded(const Budgets *budgets, double speed) {
  const double length = grid_longest_side(&budgets->scalars->spec->grid);
  for (int entry = 0; entry < budgets->count; entry++) {
    const Scalar *scalar = &budgets->scalars->items[entry / budgets->regions];
    const Interval given = scalar->gifts.values;
    const double excess =
        fmax(scalar->range.highest - given.highest, given.lowest - scalar->range.lowest);
    const double crossing = length / fmax(speed, scalar->settings->diffusivity / length);
    if (budgets->anchors[entry] == ANCHOR_OUTLET && budgets->inputs[entry] > 0 &&
        excess > UNBOUNDED * budgets->inputs[entry] * crossing + (given.highest - given.lowest))
      return entry / budgets->regions;
  }
  return -1;
}

void budgets_guess(const Budgets *budgets) {
  const Scalars *scalars = budgets->scalars;
  for (int n = 0; n < scalars->count; n++) {
    const Interval given = scalars->items[n].gifts.values;
    if (given.lowest <= given.highest)
      shift(budgets, &(ScalarRegion){scalars->items[n].value, budgets->sources[n],
                                     .solid_share = scalars->solid_share, .lowest = given.lowest,
                                     .highest = given.highest});
    budgets_hold(budgets, n);
  }
}

void budgets_hold(const Budgets *budgets, int scalar) {
  for (int entry = scalar * budgets->regions; entry < (scalar + 1) * budgets->regions; entry++) {
    if (budgets->anchors[entry] != ANCHOR_NONE) continue;
    ScalarRegion region = region_of(budgets, entry);
    region.shift = budgets->held_means[entry] - mean_of(budgets, &region);
    shift(budgets, &region);
  }
}
