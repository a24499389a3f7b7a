// The prescribed volume fluxes, through inlets and through the surfaces of moving solids. Inlets
// are scaled to their flow rates. In a region without an outlet the fluxes are then corrected to
// sum to zero, which the pressure equation needs in order to have a solution.
#pragma once

#include "boundary/patch_inlets.h"
#include "grid/point_list.h"
#include "inflow/inflow_profiles.h"

// A cell's face on the box or, if `axis` is NO_AXIS, a patch's piece in a cut cell. Outlets with a
// flow rate count as inlets here.
typedef struct {
  int64_t at[AXES];
  int axis, region;
  const Surface *inlet;
  double outward_area, centroid[AXES]; // of the open part; the area has the outward normal's sign
  double shape;      // the factor that a developed profile puts on the velocity, or 1
  double flow;       // the volume flux out of the fluid
  double flow_scale; // the rms of the flux of synthetic eddies
  // Of a piece:
  const InletPoint *point;
  int64_t cut_cell, moving_cell; // its indices in the two lists
} InletFace;

// A cut cell at a moving solid, or at an inlet of one.
typedef struct {
  int64_t at[AXES];
  int region;
  const Surface *surface;                    // in a junction, one that moves
  const Surface *face_surfaces[AXES][SIDES]; // as moving_surface_of gives them
  const struct Junction *junction;           // or NULL; see boundary/junctions.h
  const Surface *outlet;                     // that takes what this cell gains, or NULL
  double closed[AXES][SIDES], solid_fraction, area;
  double flow;       // the volume flux out of the fluid, through the wall
  double flow_scale; // the wall's area times its speed
  double withheld;   // in a wedge, the part of `flow` that other cells pass in its place
} MovingCell;

typedef struct {
  const Level *level;
  const CutCells *cut_cells;
  InflowProfiles profiles;
  PatchProfiles patch_profiles;
  LIST_OF(InletFace) faces; // first those on the box
  int64_t box_count;
  LIST_OF(MovingCell) cells;
  PointList mass_source; // for each of `cells`
  double *scales;        // for each surface, the factor that gives its velocity its flow rate
  int64_t *has_wedge;    // for each surface
  double mismatch;       // the inlets' relative imbalance at the last evaluation
  bool has_imbalance;    // whether the last evaluation failed for a mass imbalance
  double peak_flow;      // the largest total flux so far, as a scale for rounding errors
} InletFluxes;

// Not collective. Call inlets_release afterwards, whatever the status.
Status inlets_create(InletFluxes *inlets, const Level *level, CutCells *cut_cells, Arena *arena,
                     Error *error);
void inlets_release(InletFluxes *inlets);

// Evaluates the fluxes and the mass source, on the host. Collective, and all ranks get the same
// status.
Status inlets_evaluate(InletFluxes *inlets, BCEvaluator *evaluator);

// The functions below need current fluxes, and are not collective.

INLINE const FaceProfiles *inlets_profiles_at(const InletFluxes *inlets, const InletFace *face) {
  return &inlets->profiles.faces[face->axis][face->at[face->axis] > 0];
}

// Whether no solid has an inlet inside the box, on any rank.
bool inlets_are_on_box(const InletFluxes *inlets);

// Returns the flow out of the fluid through an entry of the cut cells, or 0 if that is no inlet.
double inlets_flow_through(const InletFluxes *inlets, int64_t cut_cell);

// Returns a component of the velocity at a point of an inlet on a solid.
double inlets_velocity_on_solid(const InletFluxes *inlets, const InletPoint *point, int component,
                                BCEvaluator *evaluator);

// The speed at a face, without synthetic eddies.
double inlets_mean_speed(const InletFluxes *inlets, const InletFace *face, BCEvaluator *evaluator);

// A point of a wall or an inlet, on the box's face (`axis`, `side`).
typedef struct {
  const Surface *patch;
  int axis, side;
  const double *position;
} PatchPoint;

// Returns a component of the velocity that is tangential to that face.
double inlets_tangential_velocity(const InletFluxes *inlets, PatchPoint point, int component,
                                  BCEvaluator *evaluator, bool is_required);
