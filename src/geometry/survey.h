// What the solids make of one rank's cells, on the host. It is the same for any split.
#pragma once

#include "geometry/marks.h"
#include "grid/level.h"

// A face whose momentum a solid takes part in: it is partly open, or near the surface on either
// side.
typedef struct {
  int64_t at[AXES];
  int axis, solid;
  double aperture; // its open share
  double drag;     // as geometry/drag.h gives it
  double dry_link; // the part of its links to the box's faces that ends in the solid
} CutFace;

// A cell with fluid that a solid wets.
typedef struct {
  int64_t at[AXES];
  int solid;
  bool is_guest; // whether the cell is listed for another solid too, and counts for that one
  double area, normal[AXES]; // of the wall; the second as a vector, out of the fluid
} CutCell;

// Fluid that hangs together.
typedef struct {
  Place first;
  bool has_outlet;
} Region;

enum { NO_REGION = -1 };

// Without solids it has no fields and no scene, and the accessors below say that all is open.
typedef struct {
  const Case *spec;
  Scene scene;
  Device host;
  Level level; // on that device, in the layout of the flow's level
  // Single, with their halos. Beyond the box, faces are closed and cells are solid.
  Field aperture[AXES], solid_share, region;
  LIST_OF(CutFace) faces;
  LIST_OF(CutCell) cells;
  LIST_OF(Region) regions;
  double fluid_volume; // of all ranks
  Arena arena;
} Survey;

// Appends a line to `warnings` for each doubt. Collective, and all ranks get the same status and
// warnings. Call survey_release afterwards, whatever the status.
Status survey_create(Survey *survey, const Case *spec, const LevelShape *shape, World *world,
                     Text *warnings, Error *error);

// The survey of a case as if it had no solids. Not collective.
Status survey_open_box(Survey *survey, const Case *spec, Error *error);

// Frees the fields alone.
void survey_drop_fields(Survey *survey);
void survey_release(Survey *survey);

INLINE bool survey_has_solids(const Survey *survey) { return survey->scene.bodies; }

// The value in one of its fields, at any stored place. A flat axis takes any index.
INLINE float *survey_entry(const Survey *survey, Field field, const int64_t at[AXES]) {
  const int64_t *reach = survey->level.layout.reach;
  const int64_t place[AXES] = {at[0] * reach[0], at[1] * reach[1], at[2] * reach[2]};
  return (float *)field.data + layout_index(&survey->level.layout, place);
}

INLINE double survey_aperture(const Survey *survey, const int64_t at[AXES], int axis) {
  return survey_has_solids(survey) ? *survey_entry(survey, survey->aperture[axis], at) : 1;
}

INLINE double survey_fluid_share(const Survey *survey, const int64_t at[AXES]) {
  return survey_has_solids(survey) ? 1 - (double)*survey_entry(survey, survey->solid_share, at) : 1;
}

INLINE int survey_region(const Survey *survey, const int64_t at[AXES]) {
  return survey_has_solids(survey) ? (int)*survey_entry(survey, survey->region, at) : 0;
}

// The boundary that a cell's low face lies on, or NULL if it is inside the box.
const Boundary *survey_boundary_of(const Survey *survey, const int64_t at[AXES], int axis);

// Of a face of the box, the open share of the part that an inner face borders on; 1 if the inner
// face does not lie against it.
double survey_wetted_beside(const Survey *survey, const int64_t at[AXES], int staggered, int axis,
                            int side);

// Whether all faces of a cell are closed, and whether any is less than open.
bool survey_cell_is_shut(const Survey *survey, const int64_t at[AXES]);
bool survey_cell_is_cut(const Survey *survey, const int64_t at[AXES]);

// The solid that a face or, for NO_AXIS, a cell belongs to; there must be a solid.
int survey_solid_of(Survey *survey, const int64_t at[AXES], int staggered);
