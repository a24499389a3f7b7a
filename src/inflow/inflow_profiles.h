// What the openings of the box add to the formulas of their inlets: developed profiles and
// synthetic eddies. Every rank holds all of it, and nothing here is collective.
#pragma once

#include "inflow/developed_flow.h"
#include "inflow/synthetic_eddies.h"

// The mixing length over a duct's hydraulic diameter, and over the size of a body in a free stream.
#define DUCT_MIXING_LENGTH 0.07
#define FREE_STREAM_LENGTH 0.005

// A free stream covers at least this share of its face of the box.
#define WIDE_OPENING 0.3

// The integral length of synthetic eddies is at least so many cells.
#define RESOLVED_LENGTH 2

typedef struct {
  OpeningMap map; // zeroed on a face that needs none
  double *speeds; // for each opening of an inlet: its mean, or the flow's if it varies in time
  DevelopedFlow developed;
  SyntheticEddies *eddies; // for each opening
} FaceProfiles;

typedef struct {
  FaceProfiles faces[AXES][SIDES];
} InflowProfiles;

// `solid_set` is NULL in a case without solids. Call inflow_profiles_release afterwards, whatever
// the status.
Status inflow_profiles_create(InflowProfiles *profiles, const Case *config, SolidSet *solid_set,
                              Arena *arena, Error *error);
void inflow_profiles_release(InflowProfiles *profiles);

INLINE bool inlet_is_developed(const Boundary *patch) {
  return patch->profile == PROFILE_DEVELOPED;
}

INLINE bool inlet_has_eddies(const Case *config, const Boundary *patch) {
  return case_is_les(config) && boundary_is_inlet(patch) && patch->turbulence_intensity;
}

// The factor on a patch's velocity at a point of this face. It is 1 unless the patch is developed.
double face_profiles_shape(const FaceProfiles *face, const Boundary *patch,
                           const double position[AXES]);

// One component of the fluctuation at a point of an inlet that has eddies, with a variance of 1.
double face_profiles_fluctuation(const FaceProfiles *face, const Boundary *patch,
                                 const double position[AXES], double time, int component);

// Whether an opening lets in a free stream or a wind. Any other is the end of a duct.
bool opening_is_free_stream(const OpeningMap *map, const Opening *opening);

// The default of `turbulence_length`. `opening` is NULL for one that is narrower than a cell.
double opening_turbulence_length(const OpeningMap *map, const Opening *opening);
