#include "parallel/gpu_aware.h"

#include <stdlib.h>
#include <string.h>

#include "parallel/communicators.h"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

static bool is_built_for_gpus(void) {
#if defined(MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

// Open MPI 4 reports CUDA support even where opal_cuda_support is off, as in conda-forge's build.
static bool is_switched_off(void) {
  int support, setting, count;
  int64_t value = 0; // wide enough for either of the setting's types, bool and int
  MPI_T_cvar_handle handle;
  MPI_REQUIRE(MPI_T_init_thread(MPI_THREAD_FUNNELED, &support));
  const bool exists = MPI_T_cvar_get_index("opal_cuda_support", &setting) == MPI_SUCCESS;
  if (exists) {
    MPI_REQUIRE(MPI_T_cvar_handle_alloc(setting, NULL, &handle, &count));
    MPI_REQUIRE(MPI_T_cvar_read(handle, &value));
    MPI_REQUIRE(MPI_T_cvar_handle_free(&handle));
  }
  MPI_REQUIRE(MPI_T_finalize());
  return exists && value == 0;
}

bool mpi_is_gpu_aware(void) {
  const char *override = getenv("FLOWSOLVE_GPU_AWARE_MPI");
  if (override && *override) return strcmp(override, "0") != 0;
  return is_built_for_gpus() && !is_switched_off();
}
