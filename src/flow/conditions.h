// All that boundaries and solids do to a flow, on its device.
#pragma once

#include "flow/grips.h"
#include "flow/outlets.h"

typedef struct {
  const Level *level;
  const Survey *survey;
  Inflows inflows;
  Given given[AXES];
  Grips grips[AXES];
  Outlets outlets;
  bool has_obstacles; // a case without them has none of these fields, and runs other kernels
  Obstacles obstacles;
  Field solid_share, region; // single; with solids, and the first also if it is to be written
  const bool *has_outlet;    // on the device, for each region; with solids
  bool depend_on_time;
} Conditions;

// Not collective. Call conditions_release afterwards, whatever the status.
Status conditions_create(Conditions *conditions, const Level *level, Survey *survey, Arena *arena,
                         Error *error);
void conditions_release(Conditions *conditions);

// The next two are collective, and all ranks get the same status.

// Call first. It refuses flows that do not balance, at the start or at a few later times.
Status conditions_start(Conditions *conditions, Error *error);

// Evaluates the formulas. `largest` gets this rank's largest magnitude of each component.
Status conditions_evaluate(Conditions *conditions, double time, double largest[AXES], Error *error);

// Gives the faces their given values, times `scale`. Not collective.
void conditions_set_faces(const Conditions *conditions, const Field velocity[AXES], double scale);

// The same for the flow's own velocity, with its ghosts and the supply. It may leave halos stale.
// Collective.
void conditions_impose(const Conditions *conditions, const Field velocity[AXES]);

// Renews the halos of a velocity on any level, and the ghosts of its outlets. Collective.
void conditions_complete(const Conditions *conditions, const Level *level,
                         const Obstacles *obstacles, const Field velocity[AXES]);

// Takes the mean out of a pressure, and out of its rate unless that is NULL, in each region that
// has no outlet; in solids both become zero. Only for a case with solids. Collective.
void conditions_centre(const Conditions *conditions, Field pressure, const Field *rate);

// Makes the pressure zero in solids. Not collective.
void conditions_clear_solids(const Conditions *conditions, Field pressure);
