// The transient solver: it starts a flow, chooses and takes its time steps, and detects blow-up.
// run/solver.h says when each function is called, and which are collective.
#pragma once

#include "flow/step_report.h"

typedef struct Transient Transient;

Status transient_create(Transient **created, Flow *flow, Storage *storage, Error *error);
Status transient_start(Transient *transient, Storage *storage, Error *error);
Status transient_begin(Transient *transient, StartMode start_mode, StepReport *report,
                       Error *error);
Status transient_plan(Transient *transient, double *until, Error *error);
Status transient_step(Transient *transient, StepReport *report, Error *error);

// Whether a formula switches at the flow's time. The flow is then the one just before the switch.
bool transient_is_at_switch(const Transient *transient);

// Takes the flow to just after the switch; call it before transient_plan. If the velocity jumps,
// `has_impulse` is true, impulse[0] holds the time integral of the pressure over the jump, and
// impulse[1] holds zeros. The caller may borrow the two fields from SCRATCH_VECTOR.
Status transient_pass_switch(Transient *transient, const Field impulse[2], bool *has_impulse,
                             Error *error);

Status transient_renew_formulas(Transient *transient, uint64_t changed, bool *is_switch,
                                Arena *arena, Error *error);
Status transient_adopt_solution(Transient *transient, StepReport *report, Error *error);

// Each scalar's flow out of the fluid through each surface, ordered as in scalars_find_flows, and
// averaged over the last step. It is known only once the statistics have begun.
const double *transient_mean_flows(const Transient *transient);

// Appends which stability limits the last step exceeded, and what to change.
void transient_advise(const Transient *transient, Text *text);
