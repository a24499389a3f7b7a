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

bool mpi_is_gpu_aware(void) { return is_built_for_gpus() && !is_switched_off(); }

static bool sees(const VisibleGpus *visible, const GpuId *gpu) {
  for (int n = 0; n < visible->count; n++)
    if (memcmp(&visible->items[n], gpu, sizeof *gpu) == 0) return true;
  return false;
}

bool gpus_see_each_other(const GpuView *views, int ranks) {
  for (int rank = 0; rank < ranks; rank++)
    for (int other = 0; other < ranks; other++)
      if (!sees(&views[rank].visible, &views[other].own)) return false;
  return true;
}

bool halos_may_skip_host(const char *setting, bool had_gpu_before_mpi, bool see_each_other,
                         bool (*ask_mpi)(void)) {
  if (setting && *setting) return strcmp(setting, "0") != 0;
  return had_gpu_before_mpi && see_each_other && ask_mpi();
}

Status gpu_aware_decide(World *world, const GpuView *view, Error *error) {
  void *views;
  TRY(world_gather_on_host(world, view, sizeof *view, &views, error));
  int64_t needs_host =
      !halos_may_skip_host(getenv("FLOWSOLVE_GPU_AWARE_MPI"), world->had_gpu_before_mpi,
                           gpus_see_each_other(views, world->host_ranks), mpi_is_gpu_aware);
  free(views);
  world_max(world, &needs_host, 1);
  world->is_gpu_aware = !needs_host;
  return STATUS_OK;
}
