#include "scalar/borders.h"

static bool depend_on_time(const Case *spec, int scalar) {
  bool depend = false;
  for (const Surface *surface = spec->surfaces.items;
       surface < spec->surfaces.items + spec->surfaces.count; surface++) {
    const Formula *value = scalar_conditions_of(surface).values[scalar],
                  *flux = scalar_conditions_of(surface).fluxes[scalar];
    depend |= (value && formula_varies_in_time(value)) || (flux && formula_varies_in_time(flux)) ||
              (value && surface->solid && formulas_vary_in_time(surface->solid->velocity));
  }
  return depend;
}

static Status create_node_conductance(Borders *borders, int axis, Arena *arena, Error *error) {
  const Layout *layout = &borders->level->layout;
  const GridAxis *along = &borders->spec->grid.axis[axis];
  double *table;
  TRY_TAKE(arena, table, layout_slots(layout, axis), error);
  for (int64_t at = layout->stored.lo[axis]; at < layout->stored.hi[axis]; at++) {
    const BoxFace *face = &borders->spec->faces[axis][at > 0];
    const bool is_inside = along->periodic || (at > 0 && at < along->cells);
    table[layout_slot(layout, axis, at)] =
        is_inside     ? 1
        : face->whole ? (float)boundary_conductance(face->whole, borders->scalar)
                      : 0;
  }
  for (int side = 0; side < SIDES; side++)
    borders->is_by_face |= borders->spec->faces[axis][side].cells != NULL;
  borders->node_conductance[axis] = device_table(
      borders->level->device, table, layout_slots(layout, axis), borders->spec->solver.precision);
  return STATUS_OK;
}

static Place place_of(const Touch *touch) {
  const int32_t *at = touch->contact.at;
  const Place cell = {{at[0], at[1], at[2]}};
  return touch->kind == TOUCH_GHOST
             ? place_beside(cell.at, touch->contact.axis, outward(touch->contact.side))
             : cell;
}

typedef struct {
  int64_t element;
  Touch *touch;
} Sorted;

static int compare_elements(const void *one, const void *other) {
  return ORDER_OF(((const Sorted *)one)->element, ((const Sorted *)other)->element);
}

// Touches of one kind and place share an entry.
static Status list_places(Borders *borders, TouchKind kind, Scatter *scatter, Arena *arena,
                          Error *error) {
  const Level *level = borders->level;
  LIST_OF(Sorted) sorted = {0};
  for (Touch *touch = borders->touches.items;
       touch < borders->touches.items + borders->touches.count; touch++)
    if (touch->kind == kind)
      LIST_ADD(&sorted, (Sorted){layout_index(&level->layout, place_of(touch).at), touch});
  LIST_SORT(&sorted, compare_elements);
  for (int64_t n = 0; n < sorted.count; n++) {
    if (n == 0 || sorted.items[n].element != sorted.items[n - 1].element)
      scatter_add(scatter, level, place_of(sorted.items[n].touch).at);
    sorted.items[n].touch->entry = scatter->count - 1;
  }
  free(sorted.items);
  TRY(LIST_CHECK(&sorted, error));
  return scatter_finish(scatter, level, true, arena, error);
}

static Status list_contacts(Borders *borders, Arena *arena, Error *error) {
  const Touches *touches = &borders->touches;
  TRY_TAKE(arena, borders->contacts, touches->count, error);
  TRY_TAKE(arena, borders->firsts, borders->spec->surfaces.count + 1, error);
  for (int64_t n = 0; n < touches->count; n++) {
    borders->contacts[n] = touches->items[n].contact;
    borders->firsts[touches->items[n].surface + 1]++;
    borders->has_slivers |= touches->items[n].kind == TOUCH_SLIVER;
  }
  for (int n = 0; n < borders->spec->surfaces.count; n++)
    borders->firsts[n + 1] += borders->firsts[n];
  borders->uploaded = device_clone(borders->level->device, borders->contacts,
                                   touches->count * (int64_t)sizeof(ScalarContact));
  return STATUS_OK;
}

Status borders_create(Borders *borders, int scalar, const Level *level, Survey *survey,
                      const Shore *shore, Field solid_share, Arena *arena, Error *error) {
  const Case *spec = survey->spec;
  *borders = (Borders){level,
                       spec,
                       scalar,
                       {.solid_share = solid_share},
                       spec->solids.count > 0,
                       .depend_on_time = depend_on_time(spec, scalar)};
  level_cleared_fields(level, PRECISION_SINGLE, borders->medium.conductance, AXES);
  level_cleared_fields(level, PRECISION_SINGLE, &borders->medium.drag, 1);
  for (int axis = 0; axis < AXES; axis++) TRY(create_node_conductance(borders, axis, arena, error));
  TRY(touches_find(&borders->touches, borders->medium.conductance, scalar, level, survey, shore,
                   arena, error));
  TRY(list_places(borders, TOUCH_GHOST, &borders->ghosts, arena, error));
  TRY(list_places(borders, TOUCH_FLUX, &borders->fluxes, arena, error));
  TRY(list_places(borders, TOUCH_LINK, &borders->drags, arena, error));
  TRY(list_places(borders, TOUCH_LINK, &borders->pulls, arena, error));
  return list_contacts(borders, arena, error);
}

void borders_release(Borders *borders) {
  free(borders->touches.items);
  scatter_release(&borders->ghosts);
  scatter_release(&borders->fluxes);
  scatter_release(&borders->drags);
  scatter_release(&borders->pulls);
}

static double evaluate_on(const Borders *borders, const Touch *touch, Formula *formula,
                          Moment *moment) {
  const Solid *solid = borders->spec->surfaces.items[touch->surface].solid;
  return solid ? moment_solid_value(moment, solid, formula, touch->position, true)
               : moment_value(moment, formula, touch->position, true);
}

static double blown_in(const Borders *borders, const Touch *touch, Moment *moment) {
  const Solid *solid = borders->spec->surfaces.items[touch->surface].solid;
  double outflow = 0;
  for (int axis = 0; axis < AXES; axis++)
    if (touch->normal[axis] != 0)
      outflow += touch->normal[axis] * evaluate_on(borders, touch, solid->velocity[axis], moment);
  return fmax(-outflow, 0);
}

static void evaluate_touch(const Borders *borders, const Touch *touch, ScalarContact *contact,
                           Moment *moment, Gifts *gifts) {
  const ScalarSettings *scalar = &borders->spec->scalars.items[borders->scalar];
  const double given = evaluate_on(borders, touch, touch->formula, moment) -
                       (touch->kind == TOUCH_FLUX ? 0 : scalar->datum);
  const bool changes = formula_varies_in_time(touch->formula);
  if (touch->kind == TOUCH_FLUX) {
    contact->supply = given * touch->size;
    borders->fluxes.values[touch->entry] += contact->supply / (touch->volume * touch->fluid_share);
    gifts->flux = fmax(gifts->flux, fabs(given));
    if (changes) gifts->changing_flux = fmax(gifts->changing_flux, fabs(given));
    return;
  }
  contact->value = given;
  contact->link = scalar->diffusivity * touch->size + blown_in(borders, touch, moment);
  gifts->values = interval_hull(gifts->values, (Interval){given, given});
  if (changes)
    gifts->changing_values = interval_hull(gifts->changing_values, (Interval){given, given});
  if (touch->kind == TOUCH_GHOST)
    borders->ghosts.values[touch->entry] = given;
  else if (touch->kind == TOUCH_LINK)
    borders->drags.values[touch->entry] += contact->link / touch->volume;
}

// The value that the formula has at the cell's centre, or else the link's own.
static double value_at_centre(const Borders *borders, const Touch *touch, double own, double time) {
  if (!formula_varies_in_space(touch->formula)) return own;
  Touch centred = *touch;
  grid_position(&borders->spec->grid, place_of(touch).at, NO_AXIS, centred.position);
  Error ignored;
  Moment trial = {borders->spec, time, .error = &ignored};
  const double value = evaluate_on(borders, &centred, touch->formula, &trial);
  return trial.status == STATUS_OK ? value - borders->spec->scalars.items[borders->scalar].datum
                                   : own;
}

// The drag is kept in single precision, and the links must add up to just that. A link that is
// rounded has another length, so its value moves along it, and a linear profile stays exact.
static void add_pull(const Borders *borders, const Touch *touch, ScalarContact *contact,
                     double time) {
  const double drag = borders->drags.values[touch->entry];
  const double rounding = (float)drag > 0 ? (float)drag / drag : 1;
  contact->link *= rounding;
  contact->value +=
      (1 / rounding - 1) * (contact->value - value_at_centre(borders, touch, contact->value, time));
  borders->pulls.values[touch->entry] +=
      contact->link * contact->value / (touch->volume * touch->fluid_share);
}

Gifts borders_evaluate(const Borders *borders, Moment *moment) {
  const Touch *touches = borders->touches.items;
  const int64_t count = borders->touches.count;
  const Scatter *scatters[] = {&borders->ghosts, &borders->fluxes, &borders->drags,
                               &borders->pulls};
  Gifts gifts = {interval_of_nothing(), .changing_values = interval_of_nothing()};
  for (int n = 0; n < COUNT_OF(scatters); n++)
    memset(scatters[n]->values, 0, (size_t)scatters[n]->count * sizeof(double));
  for (int64_t n = 0; n < count; n++)
    if (touches[n].formula)
      evaluate_touch(borders, &touches[n], &borders->contacts[n], moment, &gifts);
  for (int64_t n = 0; n < count; n++)
    if (touches[n].kind == TOUCH_LINK)
      add_pull(borders, &touches[n], &borders->contacts[n], moment->time);
  for (int64_t n = 0; n < borders->fluxes.count; n++)
    gifts.heating = fmax(gifts.heating, fabs(borders->fluxes.values[n]));
  for (int n = 0; n < COUNT_OF(scatters); n++) scatter_upload(scatters[n], borders->level);
  device_upload(borders->level->device, borders->uploaded, borders->contacts,
                count * (int64_t)sizeof(ScalarContact));
  scatter_set(&borders->drags, borders->level, borders->medium.drag, 1);
  return gifts;
}

Gifts gifts_combine(Gifts own, const World *world) {
  double most[] = {-own.values.lowest,
                   own.values.highest,
                   own.flux,
                   own.heating,
                   own.changing_flux,
                   -own.changing_values.lowest,
                   own.changing_values.highest};
  int64_t keys[COUNT_OF(most)];
  for (int n = 0; n < COUNT_OF(most); n++) keys[n] = bits_of(rising_key(most[n]));
  world_max(world, keys, COUNT_OF(keys));
  for (int n = 0; n < COUNT_OF(most); n++) most[n] = value_of_key(double_from_bits(keys[n]));
  return (Gifts){{0 - most[0], most[1]}, most[2], most[3], most[4], {0 - most[5], most[6]}};
}

bool borders_pass(const Borders *borders, int surface) {
  const Surface *which = &borders->spec->surfaces.items[surface];
  return scalar_conditions_of(which).values[borders->scalar] ||
         scalar_conditions_of(which).fluxes[borders->scalar] ||
         (which->solid ? borders->spec->solids_move : which->boundary->type == BOUNDARY_OUTLET);
}

void borders_add_flow(const Borders *borders, int surface, ScalarContacts args, Tally *tally) {
  const int64_t first = borders->firsts[surface], count = borders->firsts[surface + 1] - first;
  if (count == 0 || (args.weight == 0 && args.link_weight == 0 && args.sliver_weight == 0)) return;
  args.grid = level_sweep(borders->level, args.value.precision);
  args.list = borders->uploaded + first;
  args.datum = borders->spec->scalars.items[borders->scalar].datum;
  const Tally part = reduce_scalar_flows(borders->level->device,
                                         sweep_over_list(count, args.value.precision, 0), &args);
  tally_merge(tally, &part);
}

void borders_leak(const Borders *borders, ScalarContacts args) {
  args.grid = level_sweep(borders->level, args.value.precision);
  args.list = borders->uploaded;
  launch_scalar_leak(borders->level->device,
                     sweep_over_list(borders->touches.count, args.value.precision, 0), &args);
}

void borders_link_slivers(const Borders *borders, Field value, double time) {
  if (!borders->has_slivers) return;
  const ScalarContacts args = {level_sweep(borders->level, value.precision), borders->uploaded,
                               value, .sliver_weight = time,
                               .solid_share = borders->medium.solid_share};
  launch_sliver_link(borders->level->device,
                     sweep_over_list(borders->touches.count, value.precision, 0), &args);
}
