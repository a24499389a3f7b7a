#include "scalar/budgets.h"

// Sources and fluxes may be out of balance by this share, which the grid's error can explain.
static const double MOST_MISMATCH = 0.01;

static int regions_of(const Budgets *budgets) {
  return (int)budgets->scalars->survey->regions.count;
}

Status budgets_create(Budgets *budgets, const Scalars *scalars, Field region, Arena *arena,
                      Error *error) {
  *budgets = (Budgets){scalars, region};
  TRY_TAKE(arena, budgets->is_given, (int64_t)scalars->count * regions_of(budgets), error);
  TRY_TAKE(arena, budgets->held_means, (int64_t)scalars->count * regions_of(budgets), error);
  return STATUS_OK;
}

// `entry` is a place in the budgets' arrays.
static ScalarRegion region_of(const Budgets *budgets, const Field *sources, int entry) {
  const int scalar = entry / regions_of(budgets);
  return (ScalarRegion){budgets->scalars->items[scalar].value,
                        sources[scalar],
                        budgets->region,
                        budgets->scalars->solid_share,
                        (float)(entry % regions_of(budgets)),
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

static Status refuse(const Budgets *budgets, int entry, double net, Error *error) {
  const Scalars *scalars = budgets->scalars;
  const Grid *grid = &scalars->spec->grid;
  const char *name = scalars->items[entry / regions_of(budgets)].settings->name;
  const Region *region = &scalars->survey->regions.items[entry % regions_of(budgets)];
  Text text = {0};
  text_append(
      &text,
      "%s: [scalar %s] has no steady state: its sources and fluxes %s a net %.6g per unit time",
      scalars->spec->path, name, net > 0 ? "add" : "remove", fabs(net));
  if (regions_of(budgets) > 1) {
    text_append(&text, " in the fluid that begins at ");
    grid_append_cell(grid, box_position(grid_box(grid), region->first.at), &text);
  }
  error_describe(
      error,
      "%s, and that has nowhere to %s. Give value.%s on %s, balance them, or set mode = transient",
      text_string(&text), net > 0 ? "go" : "come from", name,
      region->has_outlet ? "the outlet that fluid enters by" : "a surface");
  text_release(&text);
  return STATUS_BAD_INPUT;
}

static void find_given(const Budgets *budgets) {
  const Scalars *scalars = budgets->scalars;
  for (int n = 0; n < scalars->count; n++) {
    const Touches *touches = &scalars->items[n].borders.touches;
    for (const Touch *touch = touches->items; touch < touches->items + touches->count; touch++)
      if (touch->kind == TOUCH_GHOST || touch->kind == TOUCH_LINK)
        budgets->is_given[n * regions_of(budgets) + touch->region] = 1;
  }
  world_max(scalars->level->world, budgets->is_given,
            (int64_t)scalars->count * regions_of(budgets));
}

Status budgets_start(const Budgets *budgets, const Field *sources, Error *error) {
  find_given(budgets);
  for (int entry = 0; entry < budgets->scalars->count * regions_of(budgets); entry++) {
    if (budgets->is_given[entry]) continue;
    ScalarRegion region = region_of(budgets, sources, entry);
    const Tally totals = totals_of(budgets, &region);
    const double net = tally_sum(&totals, SCALAR_INPUT), volume = tally_sum(&totals, SCALAR_VOLUME);
    if (fabs(net) > MOST_MISMATCH * 0.5 * (tally_sum(&totals, SCALAR_GROSS_INPUT) + fabs(net)))
      return refuse(budgets, entry, net, error);
    budgets->held_means[entry] = tally_sum(&totals, SCALAR_CONTENT) / volume;
    region.source_shift = -net / volume;
    shift(budgets, &region);
  }
  return STATUS_OK;
}

void budgets_guess(const Budgets *budgets, const Field *sources) {
  const Scalars *scalars = budgets->scalars;
  for (int n = 0; n < scalars->count; n++) {
    const Interval given = scalars->items[n].gifts.values;
    if (given.lowest <= given.highest)
      shift(budgets, &(ScalarRegion){scalars->items[n].value, sources[n],
                                     .solid_share = scalars->solid_share, .lowest = given.lowest,
                                     .highest = given.highest});
  }
  budgets_hold(budgets, sources);
}

void budgets_hold(const Budgets *budgets, const Field *sources) {
  for (int entry = 0; entry < budgets->scalars->count * regions_of(budgets); entry++) {
    if (budgets->is_given[entry]) continue;
    ScalarRegion region = region_of(budgets, sources, entry);
    const Tally totals = totals_of(budgets, &region);
    region.shift = budgets->held_means[entry] -
                   tally_sum(&totals, SCALAR_CONTENT) / tally_sum(&totals, SCALAR_VOLUME);
    shift(budgets, &region);
  }
}
