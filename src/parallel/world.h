// The ranks of one run. Every function here is collective unless it says otherwise. A failed MPI
// call leaves no way to agree on anything, so it prints its cause and aborts all ranks.
#pragma once

#include "base/portable.h"
#include "base/status.h"
#include "base/text.h"

typedef struct {
  struct Communicators *communicators; // see parallel/communicators.h
  int rank, ranks;
  int host_rank, host_ranks;         // among the ranks on this machine
  int threads;                       // OpenMP threads of this rank
  int64_t halo_exchanges;            // begun in this launch; the same on every rank
  int64_t halo_messages, halo_bytes; // sent by this rank to others in this launch
  bool is_gpu_aware;                 // whether MPI takes messages straight from a GPU's memory
} World;

// Starts MPI, and chooses the thread count from OMP_NUM_THREADS or else from the cores that this
// rank may use and the ranks that share them.
Status world_start(World *world, int *argc, char ***argv, Error *error);
void world_finish(World *world);

// Ends a phase that can fail on some ranks only: all get the status and the message of the lowest
// rank that failed.
Status world_agree(const World *world, Status status, Error *error);

// Does `call` on rank 0 alone, and gives all ranks its status.
#define ON_FIRST_RANK(world, call, error)                                                          \
  world_agree((world), (world)->rank == 0 ? (call) : STATUS_OK, (error))

void world_broadcast(const World *world, void *bytes, int64_t count); // from rank 0
Status world_broadcast_text(const World *world, Text *text, Error *error);

// Among some ranks only: each gives bytes to one, and takes bytes from one, which may be itself.
typedef struct {
  int rank;
  void *bytes;
  int64_t count;
} Message;

void world_sendrecv(const World *world, Message given, Message taken);

// In place, over all ranks.
void world_sum(const World *world, int64_t *values, int64_t count);
void world_max(const World *world, int64_t *values, int64_t count);

// Both in one reduction: the first `maxima` values get the largest, and the rest the sum.
enum { MOST_MIXED_VALUES = 1024 };
void world_max_and_sum(const World *world, int64_t *values, int maxima, int count);

// How many of those three and of world_agree there have been in this launch. Not collective.
int64_t world_reductions(const World *world);

// The sum of the values of the ranks before this one.
int64_t world_exclusive_sum(const World *world, int64_t value);

// Over the ranks on this machine; only for estimates, since its rounding depends on them.
double world_sum_on_host(const World *world, double bytes);

// How many ranks on this machine, this one included, pass the same bytes.
Status world_count_equal(const World *world, const void *bytes, int count, int *alike,
                         Error *error);

// Seconds since some fixed moment. Not collective.
double world_clock(void);
