#include "parallel/world.h"

#include <limits.h>
#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "parallel/communicators.h"
#include "parallel/gpu_aware.h"

static bool has_launcher(void) {
  return getenv("OMPI_COMM_WORLD_RANK") || getenv("PMIX_RANK") || getenv("PMI_RANK") ||
         getenv("SLURM_STEP_ID");
}

// Open MPI before 4.1.7 and 5.0.6 can silently corrupt collective writes through data sieving.
// A run without mpirun needs neither a daemon nor a session folder, which concurrent runs would
// share and delete under each other. The user's own settings take precedence.
static Status configure_open_mpi(Error *error) {
  if (setenv("OMPI_MCA_ess_singleton_isolated", "1", 0) != 0 ||
      (!has_launcher() && setenv("OMPI_MCA_orte_create_session_dirs", "0", 0) != 0) ||
      setenv("OMPI_MCA_fbtl_posix_write_datasieving", "0", 0) != 0 ||
      setenv("OMPI_MCA_fbtl_posix_read_datasieving", "0", 0) != 0)
    return FAIL(error, STATUS_SYSTEM, "out of memory for the environment");
  return STATUS_OK;
}

// Each core that this rank may use counts as 1 / the number of ranks that may use it.
static int cores_per_rank(const World *world) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) CPU_ZERO(&allowed);
  int users[CPU_SETSIZE];
  for (int core = 0; core < CPU_SETSIZE; core++) users[core] = CPU_ISSET(core, &allowed) ? 1 : 0;
  MPI_REQUIRE(MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM,
                            world->communicators->host));
  double cores = 1e-6;
  for (int core = 0; core < CPU_SETSIZE; core++)
    if (CPU_ISSET(core, &allowed)) cores += 1.0 / users[core];
  return cores < 1 ? 1 : (int)cores;
}

static int choose_threads(const World *world) {
  const int cores = cores_per_rank(world);
  const char *asked = getenv("OMP_NUM_THREADS");
  const long threads = asked ? strtol(asked, NULL, 10) : 0;
  return threads >= 1 && threads <= CPU_SETSIZE ? (int)threads : cores;
}

// The MPI item of world_max_and_sum is a whole list: its length, its number of maxima, and its
// values.
enum { LIST_LENGTH, LIST_MAXIMA, LIST_VALUES };

// NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the types.
static void max_and_sum(void *others, void *own, int *items, MPI_Datatype *type) {
  (void)items, (void)type;
  const int64_t *from = others;
  int64_t *to = own;
  for (int64_t n = LIST_VALUES; n < LIST_VALUES + from[LIST_LENGTH]; n++)
    to[n] = n < LIST_VALUES + from[LIST_MAXIMA] ? max_int(to[n], from[n]) : to[n] + from[n];
}

Status world_start(World *world, int *argc, char ***argv, Error *error) {
  *world = (World){0};
  TRY(configure_open_mpi(error));
  struct Communicators *handles = calloc(1, sizeof *handles);
  int support;
  if (!handles || MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &support) != MPI_SUCCESS) {
    free(handles);
    return FAIL(error, STATUS_SYSTEM, "MPI could not be started");
  }
  world->communicators = handles;
  MPI_REQUIRE(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
  MPI_REQUIRE(MPI_Comm_dup(MPI_COMM_WORLD, &handles->all));
  MPI_REQUIRE(MPI_Comm_rank(handles->all, &world->rank));
  MPI_REQUIRE(MPI_Comm_size(handles->all, &world->ranks));
  MPI_REQUIRE(MPI_Comm_split_type(handles->all, MPI_COMM_TYPE_SHARED, world->rank, MPI_INFO_NULL,
                                  &handles->host));
  MPI_REQUIRE(MPI_Comm_rank(handles->host, &world->host_rank));
  MPI_REQUIRE(MPI_Comm_size(handles->host, &world->host_ranks));
  MPI_REQUIRE(MPI_Op_create(max_and_sum, true, &handles->max_and_sum));
  world->threads = choose_threads(world);
  omp_set_num_threads(world->threads);
  world->is_gpu_aware = world->ranks > 1 && mpi_is_gpu_aware();
  return STATUS_OK;
}

void world_finish(World *world) {
  if (!world->communicators) return;
  MPI_REQUIRE(MPI_Op_free(&world->communicators->max_and_sum));
  MPI_REQUIRE(MPI_Comm_free(&world->communicators->host));
  MPI_REQUIRE(MPI_Comm_free(&world->communicators->all));
  free(world->communicators);
  world->communicators = NULL;
  MPI_REQUIRE(MPI_Finalize());
}

Status world_agree(const World *world, Status status, Error *error) {
  MPI_Comm all = world->communicators->all;
  world->communicators->reductions++;
  int first_failed = status == STATUS_OK ? world->ranks : world->rank;
  MPI_REQUIRE(MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, all));
  if (first_failed == world->ranks) return status;
  int code = (int)status;
  MPI_REQUIRE(MPI_Bcast(&code, 1, MPI_INT, first_failed, all));
  MPI_REQUIRE(MPI_Bcast(error->message, ERROR_CAPACITY, MPI_CHAR, first_failed, all));
  return (Status)code;
}

void world_broadcast(const World *world, void *bytes, int64_t count) {
  for (int64_t done = 0; done < count; done += INT_MAX)
    MPI_REQUIRE(MPI_Bcast((char *)bytes + done, (int)min_int(count - done, INT_MAX), MPI_BYTE, 0,
                          world->communicators->all));
}

Status world_broadcast_text(const World *world, Text *text, Error *error) {
  int64_t length = (int64_t)text->length;
  world_broadcast(world, &length, sizeof length);
  if (world->rank != 0) text_release(text);
  char piece[1 << 16];
  for (int64_t done = 0; done < length; done += (int64_t)sizeof piece) {
    const int64_t count = min_int(length - done, sizeof piece);
    world_broadcast(world, world->rank == 0 ? text->bytes + done : piece, count);
    if (world->rank != 0) text_append_bytes(text, piece, (size_t)count);
  }
  return world_agree(world, text_check(text, error), error);
}

static int next_piece(Message parcel, int64_t done) {
  return (int)min_int(max_int(parcel.count - done, 0), INT_MAX);
}

void world_sendrecv(const World *world, Message sent, Message received) {
  for (int64_t done = 0; done < max_int(sent.count, received.count); done += INT_MAX) {
    const int out = next_piece(sent, done), in = next_piece(received, done);
    MPI_REQUIRE(MPI_Sendrecv((char *)sent.bytes + (out ? done : 0), out, MPI_BYTE,
                             out ? sent.rank : MPI_PROC_NULL, TAG_SENDRECV,
                             (char *)received.bytes + (in ? done : 0), in, MPI_BYTE,
                             in ? received.rank : MPI_PROC_NULL, TAG_SENDRECV,
                             world->communicators->all, MPI_STATUS_IGNORE));
  }
}

static void all_reduce(const World *world, int64_t *values, int64_t count, MPI_Op operation) {
  world->communicators->reductions += count > 0;
  for (int64_t done = 0; done < count && world->ranks > 1; done += INT_MAX)
    MPI_REQUIRE(MPI_Allreduce(MPI_IN_PLACE, values + done, (int)min_int(count - done, INT_MAX),
                              MPI_INT64_T, operation, world->communicators->all));
}

void world_sum(const World *world, int64_t *values, int64_t count) {
  all_reduce(world, values, count, MPI_SUM);
}

void world_max(const World *world, int64_t *values, int64_t count) {
  all_reduce(world, values, count, MPI_MAX);
}

// MPI may split a reduction between any two items, so the whole list is made one item.
void world_max_and_sum(const World *world, int64_t *values, int maxima, int count) {
  if (maxima == 0 || maxima == count || world->ranks == 1) {
    all_reduce(world, values, count, maxima ? MPI_MAX : MPI_SUM);
    return;
  }
  int64_t list[LIST_VALUES + MOST_MIXED_VALUES] = {[LIST_LENGTH] = count, [LIST_MAXIMA] = maxima};
  memcpy(list + LIST_VALUES, values, (size_t)count * sizeof *values);
  MPI_Datatype whole;
  MPI_REQUIRE(MPI_Type_contiguous(LIST_VALUES + count, MPI_INT64_T, &whole));
  MPI_REQUIRE(MPI_Type_commit(&whole));
  MPI_REQUIRE(MPI_Allreduce(MPI_IN_PLACE, list, 1, whole, world->communicators->max_and_sum,
                            world->communicators->all));
  MPI_REQUIRE(MPI_Type_free(&whole));
  memcpy(values, list + LIST_VALUES, (size_t)count * sizeof *values);
  world->communicators->reductions++;
}

int64_t world_reductions(const World *world) { return world->communicators->reductions; }

int64_t world_exclusive_sum(const World *world, int64_t value) {
  int64_t sum;
  MPI_REQUIRE(MPI_Scan(&value, &sum, 1, MPI_INT64_T, MPI_SUM, world->communicators->all));
  return sum - value;
}

double world_sum_on_host(const World *world, double bytes) {
  MPI_REQUIRE(
      MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_SUM, world->communicators->host));
  return bytes;
}

Status world_count_equal(const World *world, const void *bytes, int count, int *equal,
                         Error *error) {
  char *all = malloc((size_t)count * (size_t)world->host_ranks);
  const Status status =
      world_agree(world, all ? STATUS_OK : FAIL(error, STATUS_SYSTEM, "out of memory"), error);
  *equal = 0;
  if (all && status == STATUS_OK) {
    MPI_REQUIRE(
        MPI_Allgather(bytes, count, MPI_BYTE, all, count, MPI_BYTE, world->communicators->host));
    for (size_t rank = 0; rank < (size_t)world->host_ranks; rank++)
      *equal += memcmp(all + rank * (size_t)count, bytes, (size_t)count) == 0;
  }
  free(all);
  return status;
}

double world_clock(void) {
  struct timespec now;
  if (clock_gettime(CLOCK_MONOTONIC, &now) != 0) return 0;
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
