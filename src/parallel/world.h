// The MPI ranks of one run, and their collective operations. Every function here is collective
// unless it says otherwise. A failed MPI call leaves no way to agree on anything, so it prints its
// cause and aborts all ranks.
#pragma once

#include "base/portable.h"
#include "base/status.h"
#include "base/text.h"

typedef struct {
  struct Communicators *communicators; // see parallel/communicators.h
  int rank, ranks;
  int host_rank, host_ranks;         // among the ranks on this machine
  int threads;                       // OpenMP threads of this rank
  double cores;                      // its share of those that it is allowed
  int64_t halo_exchanges;            // since the program started; the same on every rank
  int64_t halo_messages, halo_bytes; // sent by this rank since the program started
  int gpu_rank;            // The rank takes the GPU of this number, modulo those that it sees.
  bool had_gpu_before_mpi; // whether all ranks had opened theirs when MPI started
  bool is_gpu_aware;       // whether MPI takes messages straight from a GPU's memory
} World;

// MPI must have been started. `communicator` is the handle that MPI_Comm_c2f gives. The world has
// one thread a rank.
Status world_create(World *world, int communicator, Error *error);
void world_release(World *world);

// Ends a phase that can fail on some ranks only: all get the status and the message of the lowest
// rank that failed.
Status world_agree(const World *world, Status status, Error *error);

// Runs `call` on rank 0 alone, and gives all ranks its status.
#define ON_FIRST_RANK(world, call, error)                                                          \
  world_agree((world), (world)->rank == 0 ? (call) : STATUS_OK, (error))

void world_broadcast(const World *world, void *bytes, int64_t count); // from rank 0
Status world_broadcast_text(const World *world, Text *text, Error *error);

// Point-to-point, as MPI_Sendrecv but with 64-bit sizes. Only the ranks that take part call it. The
// peer may be the rank itself.
typedef struct {
  int rank;
  void *bytes;
  int64_t count;
} Message;

void world_sendrecv(const World *world, Message sent, Message received);

// All-reduce, in place.
void world_sum(const World *world, int64_t *values, int64_t count);
void world_max(const World *world, int64_t *values, int64_t count);
void world_or(const World *world, int64_t *bits, int64_t count);

// One all-reduce that takes the maximum of the first `maxima` values, and the sum of the rest.
enum { MOST_MIXED_VALUES = 1024 };
void world_max_and_sum(const World *world, int64_t *values, int maxima, int count);

// The number of all-reduces since the program started, world_agree's included. Not collective.
int64_t world_reductions(const World *world);

// The sum of the values of the ranks before this one.
int64_t world_exclusive_sum(const World *world, int64_t value);

// The sum over the ranks on this machine. Its rounding depends on them, so use it only for
// estimates.
double world_sum_on_host(const World *world, double bytes);

// Adds up each count over the ranks on this machine, in place.
void world_count_on_host(const World *world, int *counts, int count);

// Gives the bytes of all ranks on this machine, in their order. After success, free `all`.
Status world_gather_on_host(const World *world, const void *bytes, int count, void **all,
                            Error *error);

// How many ranks on this machine, this one included, pass the same bytes.
Status world_count_equal(const World *world, const void *bytes, int count, int *equal,
                         Error *error);

// A monotonic clock, in seconds. Not collective.
double world_clock(void);
