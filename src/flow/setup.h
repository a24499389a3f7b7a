// Builds a flow, in three phases: flow_find_cut_cells, flow_create and flow_start.
#pragma once

#include "flow/flow.h"
#include "flow/step_report.h"

// Chooses the halo and cuts the solids out of the grid, as domain_find_cut_cells does. The
// partition must outlast the flow. Call flow_release afterwards, whatever the status. Collective,
// and all ranks get the same status.
Status flow_find_cut_cells(Flow *flow, const Case *config, World *world, const Partition *partition,
                           Text *warnings, Storage *storage, Error *error);

// The layers of cells around a rank's fields. Not collective.
int flow_halo_depth(const Case *config);

// Takes the memory, on a planning device too, and creates the models. Not collective: agree on the
// status.
Status flow_create(Flow *flow, World *world, Device *device, Storage *storage, Error *error);

// Sets the initial and boundary conditions. Collective, and all ranks get the same status.
Status flow_start(Flow *flow, Error *error);

// Imposes the case's boundary conditions on a solution that was read from a checkpoint, which may
// be of another case. Collective.
void flow_after_restart(Flow *flow);

void flow_release(Flow *flow);

// Makes the velocity that a solver begins with fit the cut-cell form of momentum. Collective.
void flow_fit_start(Flow *flow, StartMode start_mode);
