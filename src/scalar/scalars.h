// The case's scalars on the finest level; kernels/scalar/transport.h has their equation. A case
// without any has a zeroed Scalars, on which every function here does nothing.
#pragma once

#include "geometry/domain.h"
#include "kernels/scheme.h"
#include "scalar/advecting_flux.h"
#include "scalar/scalar_bc.h"
#include "scalar/sources.h"

enum { NO_SCALAR = -1 };

typedef struct {
  const TransportEquation *equation;
  Field value; // less its datum, as are all values here; its halo is current between steps
  ScalarBC bc;
  ScalarSources sources;
  Field source;          // if that varies in space; it is zero in solids
  double uniform_source; // and if not
  double time;           // that the formulas were last evaluated for

  // Of all ranks:
  Interval range; // of the values in the fluid, as last measured
  BCExtrema extrema;
  double largest_source;
  Interval peak_values; // that were given since the peaks were last reset
  double peak_heating;  // and the most that was added to dphi/dt
} Scalar;

// Whether any of its formulas uses t. Not collective.
bool scalar_depends_on_time(const Scalar *scalar);

// Renews the implicit part of its sources, on the finest level. `input` may be NULL if no such part
// depends on the solution. Collective.
void scalar_update_sink(const Scalar *scalar, const SourceInput *input);

// To what the formulas give at present. Not collective.
void scalar_reset_peaks(Scalar *scalar);

typedef struct {
  const Case *config;
  const Level *level;
  CutCells *cut_cells;
  int count;
  Scalar *items;
  Field solid_fraction, region; // the second with solids
  AdvectingFlux advecting;
  bool depend_on_time;

  // On the device:
  const int64_t *firsts; // these two as in Clusters
  const ClusterCell *members;
  const SmallCell *small_cells;
  int64_t cluster_count, small_cell_count;
} Scalars;

// A scheme's form in the kernels.
Scheme scheme_of(Convection convection);
double central_fraction_of(Convection convection);

// How many layers of a halo they need.
int scalars_halo_depth(const Case *config);

// Takes the memory, and puts each scalar's field in `values`. `solid_fraction` may have no cells.
// Not collective. Call scalars_release afterwards, whatever the status.
Status scalars_create(Scalars *scalars, Field *values, Domain *domain, Arena *arena, Error *error);
void scalars_release(Scalars *scalars);

// The equation of a scalar whose values are in `value`. Not collective.
Transport scalar_transport(const Scalar *scalar, Field value, const Field flux[AXES]);

// The rest are collective, and all ranks get the same status.

// Sets the initial values. Follow it with scalars_after_restart.
Status scalars_start(Scalars *scalars, Error *error);

// Evaluates the formulas that depend on time, unless that was just done for this one.
Status scalar_update_forcing(const Scalars *scalars, Scalar *scalar, double time, Error *error);

// Sets the values beyond the box, and renews the halo.
void scalar_fill_ghosts(const Scalars *scalars, const Scalar *scalar, Field value);

// Finds the ranges.
void scalars_measure(const Scalars *scalars);

// Call after the values were set from outside: it does the last two for all of them.
void scalars_after_restart(const Scalars *scalars);

// How many times the scalar's own diffusion that of its convection scheme is, by the rates at which
// the two smooth it. `eddy_viscosity` may have no cells.
double scalar_numerical_diffusion(const Scalars *scalars, const Scalar *scalar,
                                  const Field velocity[AXES], Field eddy_viscosity);

// What leaves the fluid, for each surface and then each scalar.
void scalars_find_flows(const Scalars *scalars, const Field velocity[AXES], double *flows);
