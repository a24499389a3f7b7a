// Moves field values between ranks, and around periodic axes, along routes that are planned once.
// It serves halos, aprons, and the gathering of a small level onto every rank.
#pragma once

#include "kernels/device.h"
#include "parallel/routes.h"
#include "parallel/world.h"

typedef struct Exchange Exchange;

// Not collective. The plan's partition has all of the world's ranks, or one for a local exchange.
// The fields that travel together have up to `cell_bytes` for a cell.
Status exchange_create(Exchange **exchange, const RoutePlan *plan, int cell_bytes, World *world,
                       Device *device, Arena *arena, Error *error);

// Collective. The fields have one precision, and `to` is `from` but for aprons. The first call
// takes the cells that other ranks want. Until the second, kernels may change all others that the
// rank owns, but must leave the halo alone. One Exchange carries one set of fields at a time.
void exchange_begin(Exchange *exchange, const Field *from, const Field *to, int count);
void exchange_end(Exchange *exchange);

// Begins and ends, as often as the number of fields needs.
void exchange_run(Exchange *exchange, const Field *from, const Field *to, int count);
