// Conjugate heat transfer: a scalar's values in the solids that conduct it. The fluid's equation
// sees each link to them as a wall with a value. conduction/network.h has the finite volumes, and
// conduction/conjugate_mg.h solves for both media together.
//
// `fluid` is a field of the fluid's values, with its ghost cells set. Functions are collective
// unless they say otherwise.
#pragma once

#include "conduction/conjugate_mg.h"
#include "geometry/domain.h"
#include "scalar/scalar_bc.h"

typedef struct {
  const SolidNetwork *network;
  const ScalarBC *fluid_bc;
  ScalarBC bc;    // of the solids; the `region` of a face is its body
  Field value;    // less the equation's offset
  Interval range; // of that field, as last measured
  ConjugateEquations equations;
  ConjugateMg solver;

  // On the device, as in Coupling:
  const int64_t *firsts, *links;
  const double *resistances;
  int64_t linked_cells;

  // For each solid:
  const SolidCell **cells; // on the device; see SolidVolume
  double *sources;         // its present power per volume, in the equation's units

  // For each body, the index of a solid in it, with IS_HEATED if it has a power or a flux:
  int64_t *bodies;
  Field start, first; // in a transient run: the values before a step, and after its first stage
} Conjugate;

#define IS_HEATED (INT64_C(1) << 32)

// These three are not collective. Call conjugate_release afterwards, whatever the status.
Status conjugate_create(Conjugate *conjugate, const SolidNetwork *network, const ScalarBC *fluid_bc,
                        const Domain *domain, Arena *arena, Error *error);
Status conjugate_create_solver(Conjugate *conjugate, const Hierarchy *hierarchy, Arena *arena,
                               Error *error);
void conjugate_release(Conjugate *conjugate);

// Evaluates the powers and the solids' boundary conditions, and widens this rank's extremes by
// them. Not collective.
void conjugate_evaluate(Conjugate *conjugate, BCEvaluator *evaluator, BCExtrema *extrema);

// Takes over the coefficients of the fluid's contacts, and its wall coefficient.
void conjugate_update_links(Conjugate *conjugate);

// Renews what follows from the values: the halos, the shifts, the values of the fluid's contacts,
// and the fluid's field in cells without fluid, which shows the solids' values.
void conjugate_synchronise(const Conjugate *conjugate, Field fluid);

// Returns a copy of `fluid` that has the wall's value in each cell with a link. It lasts until the
// solver's next step. Not collective.
Field conjugate_wall_values(const Conjugate *conjugate, Field fluid);

// Adds `weight` times the solids' powers and given fluxes, per volume of a whole cell. Not
// collective.
void conjugate_add_heating(const Conjugate *conjugate, double weight, Field to);

// Adds this rank's part of what conducting solids pass to a surface with a value, a flux or a
// transfer coefficient. Only the weights of `args` count. Not collective.
void conjugate_add_flow(const Conjugate *conjugate, int surface, ScalarBoundary args,
                        Reduction *reduced);

// Of one solid, by volume, and less the equation's offset.
typedef struct {
  double mean, variance;
  Interval range;
} SolidMoments;

SolidMoments conjugate_moments(const Conjugate *conjugate, int solid);
