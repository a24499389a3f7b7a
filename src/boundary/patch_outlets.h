// The pressure of the outlets that lie on solids, in the cells of boundary/open_cells.h.
//
// The hydrostatic head of such an outlet is linear, with a mean of zero. Its gradient is the mean
// of the acceleration and the buoyancy over the outlet. All pressures are those of
// boundary/outlets.h.
#pragma once

#include "base/interval.h"
#include "boundary/open_cells.h"

typedef struct {
  bool has_head;
  double area, centre[AXES];
  double acceleration[AXES], buoyancy[AXES]; // their means
} PatchHead;

typedef struct {
  const OpenCellLists *lists;
  bool exist;
  bool has_buoyancy, depend_on_time; // of any head
  PatchHead *heads;                  // for each surface
  // For each open cell, the part of its pressure that the inner cell does not give.
  double *of_formula, *earlier, *values;
  Field uploaded;
} PatchOutlets;

// Not collective.
Status patch_outlets_create(PatchOutlets *outlets, const OpenCellLists *lists, Arena *arena,
                            Error *error);

// Evaluates the formulas of one outlet, and returns the range of its pressure on this rank.
// Collective.
Interval patch_outlets_evaluate(const PatchOutlets *outlets, const Boundary *outlet,
                                BCEvaluator *evaluator);

// Uploads the pressures of all outlets. Not collective.
void patch_outlets_upload(const PatchOutlets *outlets);

// Renews the heads for these scalars, and uploads the pressures. Collective.
void patch_outlets_balance(const PatchOutlets *outlets, const Field *scalars);

// Uploads p + lead (p - p of the previous call). Not collective.
void patch_outlets_extrapolate(const PatchOutlets *outlets, double lead);

// Sets the pressure and the mass source in one outlet's cells. It reads two layers of the
// pressure's halo, and leaves them stale. Not collective.
void patch_outlets_set(const PatchOutlets *outlets, const Boundary *outlet, double backflow_loss,
                       const Field velocity[AXES], Field pressure);

// This rank's part of the sums of outlet_flows. Not collective.
Reduction patch_outlets_flows(const PatchOutlets *outlets, const Boundary *outlet,
                              const Field velocity[AXES]);
