#include "parallel/communicators.h"

#include <stdio.h>

#include "base/status.h"

void require_mpi(int result, const char *call) {
  if (result == MPI_SUCCESS) return;
  char cause[MPI_MAX_ERROR_STRING] = "unknown cause";
  int length;
  (void)MPI_Error_string(result, cause, &length);
  fprintf(stderr, "flowsolve: %s failed: %s\n", call, cause);
  MPI_Abort(MPI_COMM_WORLD, STATUS_SYSTEM);
}
