// Halo exchange: moves field values between ranks, and across periodic boundaries, along routes
// that are planned once. It also serves the fused smoother's deep halo, and the gathering of a
// replicated level on every rank.
#pragma once

#include "kernels/device.h"
#include "parallel/routes.h"
#include "parallel/world.h"

typedef struct Exchange Exchange;

// Not collective. The plan's partition has all of the world's ranks, or one for a local exchange.
// `cell_bytes` limits the bytes per cell of all fields that travel in one message.
Status exchange_create(Exchange **exchange, const RoutePlan *plan, int cell_bytes, World *world,
                       Device *device, Arena *arena, Error *error);

// A split-phase exchange, which is collective. The fields have one precision, and `to` equals
// `from` except for a deep halo. exchange_begin packs the cells that other ranks need. Until
// exchange_end, kernels may change the rank's other cells, but must not touch the halo. An Exchange
// carries one set of fields at a time.
void exchange_begin(Exchange *exchange, const Field *from, const Field *to, int count);
void exchange_end(Exchange *exchange);

// A blocking exchange of any number of fields, in as many rounds as `cell_bytes` requires.
void exchange_run(Exchange *exchange, const Field *from, const Field *to, int count);
