// A self-test of the arithmetic on which equal results depend.
#pragma once

#include "base/status.h"

// Fails, and names the fault, if the compiler or a processor's mode departs from IEEE 754 in any of
// the rank's threads. A library may change the mode when it is loaded, so a long run repeats the
// test.
Status ieee_check(Error *error);
