// What the openings of solids add to the formulas of their inlets: developed profiles and synthetic
// eddies. A flat opening is mapped as if it lay in the face of a small box, which is turned to its
// plane. Every rank holds all of it, and nothing here is collective.
#pragma once

#include "geometry/cut_cells.h"
#include "inflow/inflow_profiles.h"

typedef struct {
  const PatchOpening *opening;
  const Boundary *patch;
  double frame[AXES][AXES]; // the small box's axes; the first is the opening's normal
  Case plane;               // the case with that box, of which it owns nothing
  Boundary mapped;          // the patch on that box's faces, which counts as developed
  OpeningMap map;           // zeroed if the opening needs none, or is not flat
  bool ends_duct;           // whether walls leave most of its rim
  DevelopedFlow developed;
  SyntheticEddies eddies;
} PatchProfile;

typedef struct {
  PatchProfile *items; // for each opening of the cut cells
  int64_t count;
} PatchProfiles;

// Call patch_profiles_release afterwards, whatever the status.
Status patch_profiles_create(PatchProfiles *profiles, CutCells *cut_cells, Arena *arena,
                             Error *error);
void patch_profiles_release(const PatchProfiles *profiles);

// Finds a point's projection on the map. It has no opening if there is no map.
MapPoint patch_profile_locate(const PatchProfile *profile, const double position[AXES]);

// Whether the flow has the developed profile, and runs along the opening's mean normal.
INLINE bool patch_profile_is_developed(const PatchProfile *profile) {
  return profile->developed.map;
}

// Whether it is a flat opening of an outlet that does not follow the grid. Fluid that enters there
// needs a given profile, which is developed at the end of a duct.
bool patch_profile_holds_backflow(const PatchProfile *profile);

// The factor on the patch's velocity at a point. It is 1 unless the profile is developed.
double patch_profile_shape(const PatchProfile *profile, const double position[AXES]);

// Whether the opening lets in a free stream, and its default of `turbulence_length`.
bool patch_profile_is_free_stream(const PatchProfile *profile, const Case *config);
double patch_profile_turbulence_length(const PatchProfile *profile, const Case *config);
