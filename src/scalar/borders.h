// All that boundaries and solids do to one scalar, on its device. Nothing here is collective,
// unless it says so.
#pragma once

#include "base/interval.h"
#include "geometry/moment.h"
#include "scalar/touches.h"

INLINE ScalarConditions scalar_conditions_of(const Surface *surface) {
  return surface->solid ? surface->solid->scalars : surface->boundary->scalars;
}

typedef struct {
  const Level *level;
  const Case *spec;
  int scalar;
  Medium medium;
  bool is_by_face;              // whether the medium must be read face by face
  Field node_conductance[AXES]; // or else these will do
  bool depend_on_time;

  Touches touches;
  bool has_slivers;                   // among those
  ScalarContact *contacts, *uploaded; // for each of those; on the host, and on the device
  int64_t *firsts;                    // the first of each surface, and the end
  Scatter ghosts, drags;
  Scatter fluxes, pulls; // what they add to dphi/dt; the second is from drag times value
} Borders;

// Call borders_release afterwards, whatever the status. The medium's halo is left stale.
Status borders_create(Borders *borders, int scalar, const Level *level, Survey *survey,
                      const Shore *shore, Field solid_share, Arena *arena, Error *error);
void borders_release(Borders *borders);

// What this rank's surfaces give.
typedef struct {
  Interval values;
  double flux;          // the largest magnitude, as are the next two
  double heating;       // of what fluxes add to dphi/dt
  double changing_flux; // these two are of the formulas that use t
  Interval changing_values;
} Gifts;

// Those of all ranks. Collective.
Gifts gifts_combine(Gifts own, const World *world);

// Evaluates the formulas, uploads the results, and puts the drag into the medium.
Gifts borders_evaluate(const Borders *borders, Moment *moment);

// False if nothing can pass the surface, on any rank.
bool borders_pass(const Borders *borders, int surface);

// Adds this rank's part of a surface's outflow to a sum. `args` comes without grid and list.
void borders_add_flow(const Borders *borders, int surface, ScalarContacts args, Tally *tally);

// Runs scalar_leak, with the same arguments.
void borders_leak(const Borders *borders, ScalarContacts args);

// Lets the solids' values act for a time on the slivers that are not merged. Call it straight after
// merging_end_stage.
void borders_link_slivers(const Borders *borders, Field value, double time);
