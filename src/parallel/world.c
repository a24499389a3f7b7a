#include "parallel/world.h"

#include <limits.h>
#include <stdlib.h>
#include <time.h>

#include "parallel/communicators.h"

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

Status world_create(World *world, int communicator, Error *error) {
  struct Communicators *handles = calloc(1, sizeof *handles);
  *world = (World){.communicators = handles, .threads = 1, .cores = 1};
  if (!handles) return FAIL(error, STATUS_SYSTEM, "out of memory");
  MPI_REQUIRE(MPI_Comm_dup(MPI_Comm_f2c(communicator), &handles->all));
  MPI_REQUIRE(MPI_Comm_rank(handles->all, &world->rank));
  MPI_REQUIRE(MPI_Comm_size(handles->all, &world->ranks));
  MPI_REQUIRE(MPI_Comm_split_type(handles->all, MPI_COMM_TYPE_SHARED, world->rank, MPI_INFO_NULL,
                                  &handles->host));
  MPI_REQUIRE(MPI_Comm_rank(handles->host, &world->host_rank));
  MPI_REQUIRE(MPI_Comm_size(handles->host, &world->host_ranks));
  MPI_REQUIRE(MPI_Op_create(max_and_sum, true, &handles->max_and_sum));
  world->gpu_rank = world->host_rank;
  return STATUS_OK;
}

void world_release(World *world) {
  if (!world->communicators) return;
  MPI_REQUIRE(MPI_Op_free(&world->communicators->max_and_sum));
  MPI_REQUIRE(MPI_Comm_free(&world->communicators->host));
  MPI_REQUIRE(MPI_Comm_free(&world->communicators->all));
  free(world->communicators);
  world->communicators = NULL;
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

void world_or(const World *world, int64_t *bits, int64_t count) {
  all_reduce(world, bits, count, MPI_BOR);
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

void world_count_on_host(const World *world, int *counts, int count) {
  MPI_REQUIRE(
      MPI_Allreduce(MPI_IN_PLACE, counts, count, MPI_INT, MPI_SUM, world->communicators->host));
}

Status world_gather_on_host(const World *world, const void *bytes, int count, void **all,
                            Error *error) {
  *all = malloc((size_t)count * (size_t)world->host_ranks);
  if (world_agree(world, *all ? STATUS_OK : FAIL(error, STATUS_SYSTEM, "out of memory"), error) !=
          STATUS_OK ||
      !*all) {
    free(*all);
    return STATUS_SYSTEM;
  }
  MPI_REQUIRE(
      MPI_Allgather(bytes, count, MPI_BYTE, *all, count, MPI_BYTE, world->communicators->host));
  return STATUS_OK;
}

Status world_count_equal(const World *world, const void *bytes, int count, int *equal,
                         Error *error) {
  void *all;
  *equal = 0;
  TRY(world_gather_on_host(world, bytes, count, &all, error));
  for (size_t rank = 0; rank < (size_t)world->host_ranks; rank++)
    *equal += memcmp((char *)all + rank * (size_t)count, bytes, (size_t)count) == 0;
  free(all);
  return STATUS_OK;
}

double world_clock(void) {
  struct timespec now;
  if (clock_gettime(CLOCK_MONOTONIC, &now) != 0) return 0;
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
