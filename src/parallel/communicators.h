// The MPI handles behind a World, for src/parallel and for opening HDF5 files.
#pragma once

#include <mpi.h>
#include <stdint.h>

struct Communicators {
  MPI_Comm all;  // all ranks, without a Cartesian topology
  MPI_Comm host; // the ranks on this machine
  MPI_Op max_and_sum;
  int64_t reductions;
};

enum { TAG_HALO = 1, TAG_SENDRECV };

void require_mpi(int result, const char *call);

// Runs an MPI call, and aborts all ranks with a message if it fails.
#define MPI_REQUIRE(call) require_mpi((call), #call)
