#include "launch/threads.h"

#include <errno.h>
#include <math.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include "launch/launcher.h"
#include "parallel/shared_limits.h"

// The largest number that Linux can be built for.
enum { MOST_CORES = 8192 };

// Shares such as 1/3 must add up to whole cores.
static const double ROUNDING = 1e-6;

typedef struct {
  cpu_set_t sets[MOST_CORES / CPU_SETSIZE];
} Mask;

static bool has_core(const Mask *mask, int core) {
  return CPU_ISSET_S(core, sizeof *mask, mask->sets);
}

// It is empty if it is unknown.
static Mask mask_of_this_thread(void) {
  Mask mask;
  return sched_getaffinity(0, sizeof mask, mask.sets) == 0 ? mask : (Mask){0};
}

static bool is_bound_by_openmp(void) {
  return omp_get_proc_bind() != omp_proc_bind_false && omp_get_num_places() > 0;
}

// Under OMP_PROC_BIND, OMP_PLACES or GOMP_CPU_AFFINITY, OpenMP binds the first thread to one place
// before main begins. The places then tell what is left of the process's mask.
static Mask allowed_cores(void) {
  if (!is_bound_by_openmp()) return mask_of_this_thread();
  Mask mask = {0};
  int cores[MOST_CORES];
  for (int place = 0; place < omp_get_num_places(); place++) {
    const int count = omp_get_place_num_procs(place);
    if (count > MOST_CORES) continue;
    omp_get_place_proc_ids(place, cores);
    for (int n = 0; n < count; n++) CPU_SET_S(cores[n], sizeof mask, mask.sets);
  }
  return mask;
}

// Each core counts as 1 / the number of ranks that may use it.
static double share_of_cores(const World *world, const Mask *allowed) {
  int users[MOST_CORES];
  for (int core = 0; core < MOST_CORES; core++) users[core] = has_core(allowed, core);
  world_count_on_host(world, users, MOST_CORES);
  double share = 0;
  for (int core = 0; core < MOST_CORES; core++)
    if (has_core(allowed, core)) share += 1.0 / users[core];
  return share;
}

// Slurm may grant a part of a node without confining the job to it.
static Status apply_quotas(World *world, Error *error) {
  Limits quotas = machine_core_limits("");
  const int granted = launcher_granted_cores();
  if (granted > 0) limits_add(&quotas, (Limit){WHOLE_MACHINE, granted});
  double ranks[MOST_LIMITS];
  TRY(shared_limits_sum(world, &quotas, 1, ranks, error));
  for (int n = 0; n < quotas.count; n++)
    world->cores = fmin(world->cores, quotas.items[n].amount / ranks[n]);
  return STATUS_OK;
}

// OpenMP binds a thread only when it starts it, and all teams have one size, so this lasts.
static Status unbind(const Mask *allowed, Error *error) {
  int cause = 0;
#pragma omp parallel reduction(max : cause)
  if (sched_setaffinity(0, sizeof *allowed, allowed->sets) != 0) cause = errno;
  return cause ? FAIL(error, STATUS_SYSTEM, "cannot unbind the threads: %s", strerror(cause))
               : STATUS_OK;
}

static int whole_cores(const World *world) { return (int)fmax(world->cores + ROUNDING, 1); }

// OpenMP knows nothing of other ranks, so those with the same places would all begin at the first.
// Under the policy `primary`, which follows `true`, all threads stay in the first thread's place.
Status threads_choose(World *world, Error *error) {
  const Mask allowed = allowed_cores(), own = mask_of_this_thread();
  world->cores = share_of_cores(world, &allowed);
  const bool is_shared = world->cores + ROUNDING < CPU_COUNT_S(sizeof allowed, allowed.sets);
  if (!is_shared && omp_get_proc_bind() == omp_proc_bind_true + 1)
    world->cores = CPU_COUNT_S(sizeof own, own.sets);
  TRY(apply_quotas(world, error));
  const int asked = environment_number("OMP_NUM_THREADS");
  world->threads = (int)min_int(asked >= 1 && asked <= MOST_CORES ? asked : whole_cores(world),
                                omp_get_thread_limit());
  omp_set_num_threads(world->threads);
  return world_agree(world, is_shared && is_bound_by_openmp() ? unbind(&allowed, error) : STATUS_OK,
                     error);
}

bool threads_are_confined(const World *world, Error *warning) {
  const int cores = whole_cores(world);
  const bool has_idle_cores =
      world_sum_on_host(world, world->cores) + ROUNDING < (double)sysconf(_SC_NPROCESSORS_ONLN);
  Status status = STATUS_OK;
  if (has_idle_cores && world->threads > cores)
    status = FAIL(warning, STATUS_SYSTEM,
                  "OMP_NUM_THREADS asks for %d threads, but a rank is allowed only %d core%s, so "
                  "they take turns. Unset it, or allow more: with mpirun --bind-to none, Slurm's "
                  "--cpus-per-task, OMP_PLACES or the container's quota",
                  world->threads, cores, cores == 1 ? "" : "s");
  return world_agree(world, status, warning) != STATUS_OK;
}
