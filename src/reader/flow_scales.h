// Estimates the speed and the length that characterise a case's flow, before it is solved.
#pragma once

#include "case/case.h"

FlowScales estimate_flow_scales(const Case *config);
