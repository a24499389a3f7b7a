// All that boundaries and solids do to one scalar, on its device. Nothing here is collective,
// unless it says so.
#pragma once

#include "base/interval.h"
#include "boundary/evaluator.h"
#include "scalar/bc_faces.h"

typedef struct {
  const Level *level;
  const Case *config;
  int scalar;
  ScalarCoefficients coeffs;
  bool is_by_face;              // whether the medium must be read face by face
  Field node_conductance[AXES]; // or else these will do
  bool depend_on_time;

  ScalarBCFaces bc_faces;
  bool has_slivers;                   // among those
  ScalarContact *contacts, *uploaded; // for each of those; on the host, and on the device
  int64_t *firsts;                    // the first of each surface, and the end
  PointList ghosts, wall_coeffs;
  PointList fluxes, wall_sources; // what they add to dphi/dt; the second is from drag times value
} ScalarBC;

// Call scalar_bc_release afterwards, whatever the status. The medium's halo is left stale.
Status scalar_bc_create(ScalarBC *bc, int scalar, const Level *level, CutCells *cut_cells,
                        const WallCells *wall_cells, Field solid_fraction, Arena *arena,
                        Error *error);
void scalar_bc_release(ScalarBC *bc);

// What this rank's surfaces give.
typedef struct {
  Interval values;
  double flux;          // the largest magnitude, as are the next two
  double heating;       // of what fluxes add to dphi/dt
  double changing_flux; // these two are of the formulas that use t
  Interval changing_values;
} BCExtrema;

// Those of all ranks. Collective.
BCExtrema bc_extrema_combine(BCExtrema own, const World *world);

// Evaluates the formulas, and uploads the results.
BCExtrema scalar_bc_evaluate(const ScalarBC *bc, BCEvaluator *evaluator);

// False if nothing can pass the surface, on any rank.
bool scalar_bc_pass(const ScalarBC *bc, int surface);

// Adds this rank's part of a surface's outflow to a sum. `args` comes without grid and list.
void scalar_bc_add_flow(const ScalarBC *bc, int surface, ScalarContacts args, Reduction *reduced);

// Runs scalar_leak, with the same arguments.
void scalar_bc_leak(const ScalarBC *bc, ScalarContacts args);

// Lets the solids' values act for a time on the slivers that are not merged. Call it straight after
// merging_end_stage.
void scalar_bc_link_slivers(const ScalarBC *bc, Field value, double time);
