// The fluid that the flow leaves out, such as sealed pores. Where it is in reach of a conducting
// solid, it becomes one more material, with the fluid's conductivity and capacity.
#pragma once

#include "conduction/materials.h"

// Adds its portions to those of the solids. Collective, and all ranks get the same status.
Status still_fluid_add(Materials *materials, Error *error);
