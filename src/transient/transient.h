// The transient solver: it starts a flow, chooses its steps, and notices when it has gone wrong.
// run/solver.h says when each function is called.
#pragma once

#include "flow/step_report.h"

typedef struct Transient Transient;

Status transient_create(Transient **created, Flow *flow, Storage *storage, Error *error);
Status transient_start(Transient *transient, Storage *storage, Error *error);
Status transient_begin(Transient *transient, StartMode start_mode, StepReport *report,
                       Error *error);
Status transient_plan(Transient *transient, double *until, Error *error);
Status transient_step(Transient *transient, StepReport *report, Error *error);

// Whether a formula switches at the flow's time. The flow is then the one just before the switch,
// and the second function, which must come before transient_plan, makes it the one just after.
// Both are collective. `impulse` gets NULL, or two spare fields: the integral of the pressure over
// the jump, and zeros.
bool transient_is_at_switch(const Transient *transient);
Status transient_pass_switch(Transient *transient, const Field **impulse, Error *error);

// Fields that others may use between steps: a velocity, which must stay zero on the walls' own
// faces, and three more. All must stay finite.
const Field *transient_spare_velocity(const Transient *transient);
const Field *transient_spare_fields(const Transient *transient);

// And one for each scalar.
const Field *transient_spare_scalars(const Transient *transient);

// What left the fluid, as scalars_find_flows has it, on average over the last step. It is known
// only once the statistics have begun.
const double *transient_mean_flows(const Transient *transient);

// Appends what makes the last step rash, and what to change. Not collective.
void transient_advise(const Transient *transient, Text *text);
