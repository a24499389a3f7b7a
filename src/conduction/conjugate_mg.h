// Solves the equations of a fluid and its conducting solids as one system
// (kernels/conduction/system.h), by BiCGSTAB (van der Vorst 1992) on the error that a V-cycle
// estimates. Every level has both media. Its links are the sums of its children's, and corrections
// are constant over a coarse cell, so that none is interpolated across a wall.
//
// A good conductor moves as a whole, which no smoother brings about. So each cycle also balances
// every connected group of cells by a constant (Nicolaides 1987). All functions but the first are
// collective.
#pragma once

#include "kernels/conduction/types.h"
#include "multigrid/scalar_mg.h"

// A list of cells on the device, in consecutive sets.
typedef struct {
  int64_t count;
  const int64_t *firsts; // on the host: of each set, and then the end of the last
  const SolidCell *cells;
} CellSets;

// The finest level's equations.
typedef struct {
  const Level *level;
  ConjugateCoeffs coeffs;
  int64_t revision; // it counts the changes of the sinks and the links
  Shifts shifts;
  const ShiftedCell *shifted;
  const ShiftTerm *terms;
  int64_t shifted_count;
  bool has_shifts;    // on any rank
  CellSets groups[2]; // each is a partition of the solid's cells, or is empty
} ConjugateEquations;

typedef struct {
  const ConjugateEquations *equations;
  const Hierarchy *hierarchy;
  int64_t revision; // that the coarse levels have
  ConjugateCoeffs coeffs[MAX_LEVELS];
  const int32_t *parents[MAX_LEVELS][AXES];
  MediaFields rhs[MAX_LEVELS], solution[MAX_LEVELS], residual[MAX_LEVELS];
  MediaFields error, shadow, direction, image; // BiCGSTAB's vectors
  double *group_shifts;
} ConjugateMg;

Status conjugate_mg_create(ConjugateMg *solver, const ConjugateEquations *equations,
                           const Hierarchy *hierarchy, Arena *arena, Error *error);

// Renews the shifts from values with current halos.
void conjugate_find_shifts(const ConjugateEquations *equations, MediaFields values);

// result += the fluxes of the present shifts
void conjugate_add_shifts(const ConjugateEquations *equations, ConjugateWeights weights,
                          MediaFields result);

// rhs -= A values, without convection. The halos of the values must be current.
void conjugate_subtract(const ConjugateEquations *equations, ConjugateWeights weights,
                        MediaFields values, MediaFields rhs);

typedef struct {
  ConjugateWeights weights;
  const ScalarLevels *fluid;     // gives the fluid's conductances and fractions on all levels
  const Field (*velocity)[AXES]; // single, on all levels; or NULL
  int bottom;                    // the coarsest level to use
  int patience; // if above 0, a solve gives up after so many iterations that do not halve its error
} ConjugateProblem;

// The next two functions take a residual from the finest `rhs`.

// The largest magnitude of one V-cycle's correction.
double conjugate_mg_response(ConjugateMg *solver, const ConjugateProblem *problem);

// Adds the correction to the values, and leaves their halos stale. It stops once the error has
// fallen by the factor `reduction`, or to `enough`. Returns false, and changes nothing, if the
// residual is not finite.
bool conjugate_mg_correct(ConjugateMg *solver, const ConjugateProblem *problem, MediaFields values,
                          double reduction, double enough);

// Zeroes the work fields, which a solution that diverged may have spoilt. Not collective.
void conjugate_mg_clear(const ConjugateMg *solver);
