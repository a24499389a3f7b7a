// The boundary conditions of one scalar, on the faces of the box and on solids. Nothing here is
// collective, unless it says so.
#pragma once

#include "base/interval.h"
#include "boundary/inlets.h"
#include "scalar/wire_transfer.h"

typedef struct {
  const Level *level;
  const Case *config;
  int scalar;
  ScalarCoefficients coeffs;
  bool is_by_face;              // whether the conductance must be read face by face
  Field node_conductance[AXES]; // the conductance along each axis, which suffices otherwise
  bool depend_on_time;
  bool has_mixed_backflow; // on any rank; see scalar/backflow.h

  ScalarBCFaces bc_faces;
  bool has_small_cells;                    // whether any face is BC_DIRICHLET_SMALL_CELL
  ScalarBoundaryFace *contacts, *uploaded; // one for each face, on the host and on the device
  int64_t *firsts;                     // the index of each surface's first face, and then the count
  PointList ghosts;                    // the Dirichlet values on the faces of the box
  PointList fluxes;                    // Su of the Neumann faces
  PointList wall_sources, wall_coeffs; // Su and -(fluid fraction) Sp of the Dirichlet solids
  bool has_wires;                      // whether any rank has a value on a wire
  WireCells wires;
} ScalarBC;

// Call scalar_bc_release afterwards, whatever the status. The conductance's halo is left stale.
Status scalar_bc_create(ScalarBC *bc, int scalar, const Level *level, CutCells *cut_cells,
                        const WallCells *wall_cells, const SolidNetwork *network,
                        Field solid_fraction, Arena *arena, Error *error);
void scalar_bc_release(ScalarBC *bc);

// The last part of scalar_bc_create, for a caller that has its own `bc_faces`.
Status scalar_bc_list_faces(ScalarBC *bc, Arena *arena, Error *error);

// The extremes of a scalar's boundary data.
typedef struct {
  Interval values;          // the range of the Dirichlet values
  double flux;              // the largest magnitude of a Neumann flux
  double heating;           // the most that those fluxes add to dphi/dt in a cell
  double changing_flux;     // as `flux`, for the formulas that use t
  Interval changing_values; // as `values`, for the formulas that use t
} BCExtrema;

// Combines each rank's extremes. Collective.
BCExtrema bc_extrema_combine(BCExtrema own, const World *world);

// Evaluates the formulas, uploads the results, and returns this rank's extremes. The inlet fluxes
// must be of the same time.
BCExtrema scalar_bc_evaluate(const ScalarBC *bc, const InletFluxes *inlets, BCEvaluator *evaluator);

// Whether any of the scalar can cross a surface. All ranks get the same answer.
bool scalar_bc_pass(const ScalarBC *bc, int surface);

// Adds this rank's part of a surface's outflow to a sum. `args` comes without grid and list.
void scalar_bc_add_flow(const ScalarBC *bc, int surface, ScalarBoundary args, Reduction *reduced);

// Adds the convective flux through the surfaces of moving solids. `args` is as above.
void scalar_bc_leak(const ScalarBC *bc, ScalarBoundary args);

// Lets the solids' Dirichlet values act, for a time, on the small cells that are not merged. Call
// it straight after merging_end_stage.
void scalar_bc_apply_to_small_cells(const ScalarBC *bc, Field value, double time);

// Renews the conductances of wires, in the contacts and the cells' lists on the device. Not
// collective.
void scalar_bc_renew_wires(const ScalarBC *bc, const Field velocity[AXES]);
