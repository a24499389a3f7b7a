// The overview with which a run begins: the case as it was understood, and the hardware.
#pragma once

#include "app/display.h"
#include "run/simulation.h"

// Call after simulation_build. Not collective.
void overview_print(Display *display, const Simulation *simulation);

INLINE const char *step_word(const Case *config) {
  return case_is_steady(config) ? "cycle" : "step";
}
