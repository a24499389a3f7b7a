// The kernels that join a conducting solid to the fluid's own transport equation, in which each
// link is a ScalarBoundaryFace with the solid's value.
#pragma once

#include "kernels/conduction/system.h"
#include "kernels/scalar/types.h"

// The first three kernels run over the cells with links. Cell n has the contacts whose indices are
// in `links`, from firsts[n] up to firsts[n + 1].
typedef struct {
  Sweep grid;
  const int64_t *firsts, *links;
  const double *resistances; // for each link, from the wall to the solid's value
  ScalarBoundaryFace *contacts;
  ConjugateCoeffs coeffs;
  MediaFields values;
  Field along_wall;
  Field wall_coeff[MEDIA]; // single
  Field source, at_wall;
} Coupling;

INLINE void set_contact_values_cell(const Coupling *args, Cell entry, int variant) {
  (void)variant;
  for (int64_t n = args->firsts[entry.index]; n < args->firsts[entry.index + 1]; n++) {
    ScalarBoundaryFace *contact = &args->contacts[args->links[n]];
    const Cell cell = sweep_cell_at(&args->grid, contact->at);
    const int face = (int)contact->crossed_face;
    contact->value = face < 0 ? load(args->values.of[IN_SOLID], cell) + load(args->along_wall, cell)
                              : load(args->values.of[IN_SOLID],
                                     moved(cell, face / SIDES, outward(face % SIDES)));
  }
}

INLINE void gather_links_cell(const Coupling *args, Cell entry, int variant) {
  (void)variant;
  const int64_t first = args->firsts[entry.index];
  const Cell cell = sweep_cell_at(&args->grid, args->contacts[args->links[first]].at);
  Real within = 0;
  for (int64_t n = first; n < args->firsts[entry.index + 1]; n++) {
    const ScalarBoundaryFace *contact = &args->contacts[args->links[n]];
    const Real link = (Real)contact->coeff / control_volume(cell, NO_AXIS);
    const int face = (int)contact->crossed_face;
    if (face < 0)
      within += link;
    else
      store(args->coeffs.cross[face / SIDES][face % SIDES], cell, link);
  }
  store(args->coeffs.link, cell, within);
}

// A cell with several walls gets their mean, weighted by the links' coefficients.
INLINE void find_wall_values_cell(const Coupling *args, Cell entry, int variant) {
  (void)variant;
  const int64_t first = args->firsts[entry.index];
  const Cell cell = sweep_cell_at(&args->grid, args->contacts[args->links[first]].at);
  const double own = load(args->values.of[IN_FLUID], cell);
  double excess = 0, coeffs = 0;
  for (int64_t n = first; n < args->firsts[entry.index + 1]; n++) {
    const ScalarBoundaryFace *contact = &args->contacts[args->links[n]];
    excess += contact->coeff * (contact->value - own) * (1 - contact->coeff * args->resistances[n]);
    coeffs += contact->coeff;
  }
  if (coeffs > 0) store(args->at_wall, cell, (Real)(own + excess / coeffs));
}

// The fluid's wall coefficient includes its links.
INLINE void find_sinks_cell(const Coupling *args, Cell cell, int variant) {
  (void)variant;
  Real links = load(args->coeffs.link, cell);
  for (int face = 0; face < AXES * SIDES; face++)
    links += load(args->coeffs.cross[face / SIDES][face % SIDES], cell);
  const Real rest = (Real)load_single(args->wall_coeff[IN_FLUID], cell) - links;
  store(args->coeffs.sink[IN_FLUID], cell, rest > (Real)1e-6 * links ? rest : 0);
  store(args->coeffs.sink[IN_SOLID], cell, (Real)load_single(args->wall_coeff[IN_SOLID], cell));
}

// source += sum(link s), for the fluid
INLINE void add_link_source_cell(const Coupling *args, Cell cell, int variant) {
  (void)variant;
  const Field solid = args->values.of[IN_SOLID];
  Real sum = load(args->coeffs.link, cell) * load(solid, cell);
  FOR_EACH_AXIS(axis) {
    UNROLLED for (int side = 0; side < SIDES; side++) {
      sum += load(args->coeffs.cross[axis][side], cell) *
             load(solid, moved(cell, axis, outward(side)));
    }
  }
  store(args->source, cell, load(args->source, cell) + sum);
}

// A cell that lacks a medium shows the other one's value in its place.
INLINE void fill_absent_cell(const Coupling *args, Cell cell, int variant) {
  (void)variant;
  const Real fluid = load(args->values.of[IN_FLUID], cell),
             solid = load(args->values.of[IN_SOLID], cell);
  const Real shown = load(args->coeffs.capacity, cell) > 0 ? solid : fluid;
  store(args->values.of[IN_SOLID], cell, shown);
  store(args->values.of[IN_FLUID], cell,
        fluid_fraction(args->coeffs.solid_fraction, cell) > 0 ? fluid : shown);
}

typedef struct {
  Field start, first, capacity, result;
  double first_fraction;
} SolidContent;

// result = capacity (start + first_fraction (first - start)), as in ScalarStage
INLINE void solid_content_cell(const SolidContent *args, Cell cell, int variant) {
  (void)variant;
  const Real start = load(args->start, cell);
  store(args->result, cell,
        load(args->capacity, cell) *
            (start + (Real)args->first_fraction * (load(args->first, cell) - start)));
}

// These kernels run over the cells of one solid, whose weights are its volumes in them.
typedef struct {
  Sweep grid;
  const SolidCell *cells;
  Field field;
  double number; // the source per volume, or the value that moments are counted from
} SolidCells;

INLINE void add_power_cell(const SolidCells *args, Cell entry, int variant) {
  (void)variant;
  const SolidCell listed = args->cells[entry.index];
  const Cell cell = sweep_cell_at(&args->grid, listed.at);
  store(args->field, cell,
        load(args->field, cell) +
            (Real)(args->number * listed.weight) / control_volume(cell, NO_AXIS));
}

// The sums are the first two moments. The maxima are as those of scalar_range.
INLINE void solid_moments_cell(const SolidCells *args, Cell entry, int variant, Terms *terms) {
  (void)variant;
  const SolidCell listed = args->cells[entry.index];
  const double value = load(args->field, sweep_cell_at(&args->grid, listed.at));
  terms->sums[0] = listed.weight * (value - args->number);
  terms->sums[1] = terms->sums[0] * (value - args->number);
  terms->maxima[0] = rising_key(value);
  terms->maxima[1] = rising_key(-value);
}
