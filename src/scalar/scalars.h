// The transported scalars on the finest level, one for each of the case's transport equations.
// kernels/scalar/transport.h has the discrete equation. In a case without scalars, every function
// here does nothing.
#pragma once

#include "geometry/domain.h"
#include "kernels/scheme.h"
#include "scalar/advecting_flux.h"
#include "scalar/conjugate.h"
#include "scalar/part_flows.h"
#include "scalar/sources.h"

enum { NO_SCALAR = -1 };

// All values here are less the equation's offset.
typedef struct {
  const TransportEquation *equation;
  Field value; // its halo is current between steps
  ScalarBC bc;
  Conjugate *conjugate; // or NULL if no solid conducts it
  PartFlows part_flows;
  ScalarSources sources;
  Field source;          // the source formula, if it varies in space; zero in solids
  double uniform_source; // the source formula, if it does not
  double time;           // when the formulas were last evaluated

  // Over all ranks:
  Interval range; // of the values in the fluid, as last measured
  BCExtrema extrema;
  double largest_source;
  Interval peak_values; // the range of the Dirichlet values since the peaks were reset
  double peak_heating;  // the most that sources and fluxes added to dphi/dt since then
} Scalar;

// A scalar that has become uniform varies only by rounding errors.
INLINE bool scalar_is_uniform(const Scalar *scalar) {
  return interval_width(scalar->range) <= 1e-5 * interval_magnitude(scalar->range);
}

// Whether its source formula uses t, and whether any of its formulas does. Not collective.
bool scalar_has_unsteady_source(const Scalar *scalar);
bool scalar_depends_on_time(const Scalar *scalar);

// Renews the implicit part of its sources, on the finest level. `input` may be NULL if no such part
// depends on the solution. Collective.
void scalar_update_sink(const Scalar *scalar, const SourceInput *input);

typedef struct {
  const Case *config;
  const Level *level;
  CutCells *cut_cells;
  int count;
  Scalar *items;
  Field solid_fraction, region; // `region` has cells only in a case with solids
  InletFluxes *inlets;          // which it evaluates for its own time, if solids have any
  AdvectingFlux advecting;
  bool depend_on_time;
  // In turbulent flow, this completes a scalar's boundary values whenever they change in time.
  void (*apply_wall_functions)(const void *self, int scalar);
  const void *wall_functions; // its `self`
  // In a case with zones, this renews their sources of a scalar, and adds their size to `largest`.
  Status (*evaluate_zone_sources)(const void *self, int scalar, double time, double *largest,
                                  Error *error);
  const void *zones; // its `self`

  // The clusters of merged cut cells, on the device:
  const int64_t *firsts; // the index of the first member of each cluster
  const ClusterCell *members;
  const SmallCell *small_cells;
  int64_t cluster_count, small_cell_count;
} Scalars;

// The kernels' scheme for a choice of convection, and its fraction of central differences.
Scheme scheme_of(Convection convection);
double central_fraction_of(Convection convection);

// The number of halo layers that the scalars need.
int scalars_halo_depth(const Case *config);

// Finds the solids' network for each equation, which is empty if none conducts, and the heated
// areas of solids with a power. Collective, and all ranks get the same status.
Status scalars_find_networks(SolidNetwork **networks, CutCells *cut_cells, World *world,
                             Arena *arena, Error *error);

// Takes the memory, and puts each scalar's field in `values`.
// Not collective. Call scalars_release afterwards, whatever the status.
Status scalars_create(Scalars *scalars, Field *values, Domain *domain, const SolidNetwork *networks,
                      InletFluxes *inlets, Arena *arena, Error *error);
void scalars_release(Scalars *scalars);

// The kernels' arguments for convection and diffusion of the field `value`. Not collective.
Transport scalar_transport(const Scalar *scalar, Field value, const Field flux[AXES]);

// The rest are collective.

// Sets the Dirichlet ghost cells, and renews the halo.
void scalar_fill_ghosts(const Scalars *scalars, const Scalar *scalar, Field value);

// The scalar's mean over the fluid.
double scalar_mean(const Scalars *scalars, const Scalar *scalar);

// Renews the `range` of each scalar.
void scalars_measure(const Scalars *scalars);

// Fills the ghost cells and measures the ranges, after the values were changed from outside.
void scalars_after_restart(const Scalars *scalars);

// The variance that the convection scheme dissipates, over the variance that diffusion does.
// `eddy_viscosity` may have no cells.
double scalar_numerical_diffusion(const Scalars *scalars, const Scalar *scalar,
                                  const Field velocity[AXES], Field eddy_viscosity);

// The flux of each scalar out of the fluid through each surface: flows[surface * count + scalar].
// These are in the case's units; see case_capacity.
void scalars_find_flows(const Scalars *scalars, const Field velocity[AXES], double *flows);

// Likewise, through each of the parts of case/parts.h.
void scalars_find_part_flows(const Scalars *scalars, const Field velocity[AXES], double *flows);

// One of those, for a surface or a part_row. `flux` comes from advecting_flux_of.
double scalar_flow_through(const Scalars *scalars, int scalar, int row, const Field flux[AXES]);
