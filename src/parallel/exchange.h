// Moves field values between ranks, and around periodic axes, along routes that are planned once.
// It serves halos, and the gathering of a small level onto every rank.
#pragma once

#include "kernels/device.h"
#include "parallel/routes.h"
#include "parallel/world.h"

typedef struct Exchange Exchange;

// Not collective. The plan's partition has all of the world's ranks, or one for a local exchange.
Status exchange_create(Exchange **exchange, const RoutePlan *plan, World *world, Device *device,
                       Arena *arena, Error *error);

// How many fields can travel together.
int exchange_capacity(Precision precision);

// Collective. The fields have one precision. Between the two calls, kernels may read the cells
// that the rank owns; one Exchange carries one set of fields at a time.
void exchange_begin(Exchange *exchange, const Field *fields, int count);
void exchange_end(Exchange *exchange);

// Begins and ends, as often as the number of fields needs.
void exchange_run(Exchange *exchange, const Field *fields, int count);
