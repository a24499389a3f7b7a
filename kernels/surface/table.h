// The kernels that sample the surfaces of solids. kernels/table.h explains the rows.
#pragma once

#include "kernels/surface/samples.h"
#include "kernels/table.h"

SWEEP(sample_faces, SampleFaces, COLD, PLAIN);
SWEEP(sample_drag, SampleDrag, COLD, PLAIN);
SWEEP(sample_renewed, SampleRenewed, COLD, PLAIN);
SWEEP(sample_flows, SampleFlows, COLD, PLAIN);
SWEEP(sample_pressure, SampleCells, COLD, PLAIN);
SWEEP(sample_velocity, SampleCells, COLD, PLAIN);
SWEEP(sample_scalar, SampleCells, COLD, PLAIN);
