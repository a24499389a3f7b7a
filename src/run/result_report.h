// What a run reports of its [result] sections: the values of its summary, and lines for the user.
#pragma once

#include "run/simulation.h"

// Fills in the results of a summary that has its outcome and its averaged time. Collective.
void result_report_summarise(Simulation *simulation, Summary *summary);

// Appends a line for each result of that summary, and a warning for each that is not finite and
// that result_report_warn_of_absent has not named. Not collective.
void result_report_describe(const Simulation *simulation, const Summary *summary, Text *lines,
                            Text *warnings);

// Appends a warning for each result that can have no value, whatever the flow does. Collective.
void result_report_warn_of_absent(Simulation *simulation, Text *warnings);
