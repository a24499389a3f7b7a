// The flow on the case's grid, with its boundaries and forces: what every solver works on.
#pragma once

#include "base/files.h"
#include "boundary/flow_bc.h"
#include "grid/field_io.h"
#include "grid/field_search.h"
#include "grid/storage.h"
#include "models/buoyancy.h"
#include "models/models.h"

enum { PRESSURE = AXES, FLOW_VARIABLES };

// "u", "v", "w", "p", and then the names of the scalars; only those need the case.
const char *variable_name(const Case *config, int variable);
INLINE int variable_count(const Case *config) { return FLOW_VARIABLES + config->equations.count; }

// What its stored values are counted from.
double variable_offset(const Case *config, int variable);

// Its name in the state or, with a `kind`, that of something that is kept for it.
Path variable_entry(const Case *config, int variable, const char *kind);

// The largest magnitudes of each component. Inlets and solids count as walls, and the differences
// between the outlets' pressures as an acceleration.
typedef struct {
  double wall_speed[AXES], acceleration[AXES];
} ForcingScales;

typedef struct {
  // The velocity components, the pressure over density, and the scalars, each less its offset. The
  // halos are current between steps; beyond a wall they hold its velocity.
  Field *variables;
  double driving_acceleration[AXES]; // that holds a bulk velocity
  int64_t step;
  double time;
  double dt, earlier_time; // of the step that led here; 0 before the first
} Solution;

typedef struct {
  bool holds_mean[AXES];  // whether a driving acceleration holds the mean velocity
  double held_mean[AXES]; // at this value
  bool depends_on_time;   // through any formula
  double formula_time;    // that the formulas stand at; at a switch, just before or after it
  ForcingScales present;  // of all ranks
  double wall_speed_of_rank[AXES];
  ForcingScales peak; // of `present`, since a solver last reset it
} Forcing;

typedef struct {
  Viscosity viscosity;
  MomentumSources sources;
  Scheme scheme;
  double central; // the fraction of central differences in a blended scheme
} Models;

typedef struct {
  const Case *config;
  Domain domain;
  Solution solution;
  FlowBC bc;
  Forcing forcing;
  Models models;
  Scalars scalars;
  FailureSite failure; // where the run went wrong, if it did

} Flow;

// The axis on whose faces a variable lives, or NO_AXIS.
INLINE int staggering_of(int variable) { return variable < AXES ? variable : NO_AXIS; }

// Call first, and flow_release afterwards, whatever the status. `parts` comes from
// partition_choose. With `warnings` NULL the solids are not looked at, which will do only for a
// plan. Collective, and all ranks get the same status.
Status flow_find_cut_cells(Flow *flow, const Case *config, World *world, const int parts[AXES],
                           Text *warnings, Storage *storage, Error *error);

// Takes the memory, on a planning device too, and no more. Not collective: agree on the status.
Status flow_create(Flow *flow, World *world, Device *device, Storage *storage, Error *error);

// Evaluates the case's formulas: boundaries, forces and the initial velocity. Collective, and all
// ranks get the same status.
Status flow_start(Flow *flow, Error *error);

// Evaluates the walls and forces that depend on time, and leaves the flow's own time as it is.
// Collective, and all ranks get the same status.
Status flow_update_forcing(Flow *flow, double time, Error *error);

// Renews `force` and the outlets' hydrostatic head for these values of the scalars; the second does
// only the head. Collective.
void flow_find_force(const Flow *flow, const Field *scalars);
void flow_balance_outlets(const Flow *flow, const Field *scalars);

bool flow_holds_any_mean(const Flow *flow);

// Call after the state was read from a checkpoint, which may be of other physics. Collective.
void flow_after_restart(Flow *flow);

// Renews the halos of the velocity, and what lies beyond the outlets. Collective.
void flow_fill_velocity_ghosts(const Flow *flow);

// Sets what lies beyond the outlets for the flow as it stands, at the end of a step or cycle. The
// velocity's halos must be current. Collective.
void flow_update_outlets(const Flow *flow);

// The equation on the finest level. Its source has data if there is a `force`.
Momentum flow_equation(const Flow *flow);

// The fields for sums over the whole flow; returns the kernels' variant for them.
int flow_fields(const Flow *flow, FlowFields *fields);

// Waits for the device. Collective, and all ranks get the same status.
Status flow_agree(const Flow *flow, Status status, Error *error);

typedef struct {
  double mean[FLOW_VARIABLES], largest[FLOW_VARIABLES];
} FlowMeans;

// The means over the box, and the largest magnitudes, of a vector and the pressure. Collective.
FlowMeans flow_means(const Flow *flow, const Field vector[AXES]);

// The pressure or a scalar among `variables`, as the results give it. Not collective.
CentredView flow_view(const Flow *flow, const Field *variables, int variable);

// What single precision may leave of the divergence, over the sum of |u| / h.
#define SINGLE_DIVERGENCE 2.5e-7

// The divergence that rounding may leave in a single-precision velocity whose halo is current; 0 in
// double precision. Collective.
double flow_least_divergence(const Flow *flow, const Field velocity[AXES]);

void flow_release(Flow *flow);
