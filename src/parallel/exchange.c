#include "parallel/exchange.h"

#include <limits.h>

#include "kernels/fields/table.h"
#include "parallel/communicators.h"

typedef struct {
  const Move *moves; // on the device
  int64_t count;
} Moves;

// The sending or the receiving side of an exchange.
typedef struct {
  Moves moves;
  int64_t element_count;
  Route *routes;
  int route_count;
  char *buffer;     // on the device
  char *mpi_buffer; // `buffer` itself, or a pinned host copy if MPI is not GPU-aware
} Port;

struct Exchange {
  World *world;
  Device *device;
  bool among_ranks;
  int cell_bytes;
  Port sent, received;
  Moves copied;
  MPI_Request *requests;
  MoveRuns in_flight;
};

static Moves clone_moves(Device *device, const RouteList *list) {
  return (Moves){device_clone(device, list->moves, list->move_count * (int64_t)sizeof(Move)),
                 list->move_count};
}

static Status open_port(Port *port, const Exchange *exchange, const RouteList *list, Arena *arena,
                        Error *error) {
  Device *device = exchange->device;
  const int64_t bytes = list->element_count * exchange->cell_bytes;
  if (bytes / (int64_t)sizeof(int32_t) > INT_MAX)
    return FAIL(error, STATUS_SYSTEM, "a rank's halo is too large for MPI: use more ranks");
  *port = (Port){clone_moves(device, list), list->element_count, .route_count = list->route_count};
  TRY_ALLOC(arena, port->routes, list->route_count, error);
  memcpy(port->routes, list->routes, (size_t)list->route_count * sizeof(Route));
  port->mpi_buffer = port->buffer = device_allocate(device, bytes);
  if (device->kind == DEVICE_GPU && !exchange->world->is_gpu_aware)
    port->mpi_buffer = device_allocate_pinned(device, bytes);
  return STATUS_OK;
}

static Status install_routes(Exchange *exchange, const Routes *routes, Arena *arena, Error *error) {
  TRY(open_port(&exchange->sent, exchange, &routes->sent, arena, error));
  TRY(open_port(&exchange->received, exchange, &routes->received, arena, error));
  exchange->copied = clone_moves(exchange->device, &routes->copied);
  const int64_t messages = routes->sent.route_count + routes->received.route_count;
  exchange->requests = arena_alloc(arena, messages, sizeof(MPI_Request), error);
  return exchange->requests ? STATUS_OK : STATUS_SYSTEM;
}

Status exchange_create(Exchange **exchange, const RoutePlan *plan, int cell_bytes, World *world,
                       Device *device, Arena *arena, Error *error) {
  TRY_ALLOC(arena, *exchange, 1, error);
  **exchange = (Exchange){world, device, partition_ranks(plan->partition) > 1, cell_bytes};
  Arena scratch = {0};
  Routes routes;
  Status status = routes_find(&routes, plan, &scratch, error);
  if (status == STATUS_OK) status = install_routes(*exchange, &routes, arena, error);
  arena_release(&scratch);
  return status;
}

static int64_t bytes_in_flight(const Exchange *exchange, int64_t elements) {
  return elements * exchange->in_flight.field_count *
         precision_bytes(exchange->in_flight.from->precision);
}

typedef void MoveLaunch(Device *, Sweep, const MoveRuns *);

// `port` is NULL for the values that stay on this rank.
static void move(Exchange *exchange, const Port *port, MoveLaunch *launch) {
  MoveRuns *args = &exchange->in_flight;
  const Precision precision = args->from->precision;
  const Moves moves = port ? port->moves : exchange->copied;
  args->moves = moves.moves;
  if (port)
    args->buffer = (Field){port->buffer, port->element_count * args->field_count, precision};
  launch(exchange->device, sweep_over_list(moves.count, precision), args);
}

static void post_messages(Exchange *exchange) {
  MPI_Request *request = exchange->requests;
  MPI_Comm all = exchange->world->communicators->all;
  for (int sending = 0; sending < 2; sending++) {
    const Port *port = sending ? &exchange->sent : &exchange->received;
    for (const Route *route = port->routes; route < port->routes + port->route_count; route++) {
      char *start = port->mpi_buffer + bytes_in_flight(exchange, route->first);
      const int words = (int)(bytes_in_flight(exchange, route->count) / (int64_t)sizeof(int32_t));
      if (sending)
        MPI_REQUIRE(MPI_Isend(start, words, MPI_INT32_T, route->rank, TAG_HALO, all, request++));
      else
        MPI_REQUIRE(MPI_Irecv(start, words, MPI_INT32_T, route->rank, TAG_HALO, all, request++));
    }
  }
}

// A GPU packs asynchronously, so its messages are posted in exchange_end, when it has more work
// queued.
static void send_to_others(Exchange *exchange) {
  const Port *port = &exchange->sent;
  const int64_t bytes = bytes_in_flight(exchange, port->element_count);
  move(exchange, port, launch_pack_halo);
  if (port->mpi_buffer != port->buffer)
    device_queue_copy(exchange->device, port->mpi_buffer, port->buffer, bytes);
  device_mark(exchange->device);
  if (exchange->device->kind != DEVICE_GPU) post_messages(exchange);
  exchange->world->halo_exchanges++;
  exchange->world->halo_messages += port->route_count;
  exchange->world->halo_bytes += bytes;
}

static void receive_from_others(Exchange *exchange) {
  const Port *port = &exchange->received;
  device_await_mark(exchange->device);
  if (exchange->device->kind == DEVICE_GPU) post_messages(exchange);
  MPI_REQUIRE(MPI_Waitall(port->route_count + exchange->sent.route_count, exchange->requests,
                          MPI_STATUSES_IGNORE));
  if (port->mpi_buffer != port->buffer)
    device_queue_copy(exchange->device, port->buffer, port->mpi_buffer,
                      bytes_in_flight(exchange, port->element_count));
  move(exchange, port, launch_unpack_halo);
}

void exchange_begin(Exchange *exchange, const Field *from, const Field *to, int count) {
  MoveRuns *args = &exchange->in_flight;
  memcpy(args->from, from, (size_t)count * sizeof *from);
  memcpy(args->to, to, (size_t)count * sizeof *to);
  args->field_count = count;
  if (!exchange->among_ranks) return;
  const Phase outer = device_enter(exchange->device, PHASE_HALOS);
  send_to_others(exchange);
  device_leave(exchange->device, outer);
}

void exchange_end(Exchange *exchange) {
  if (!exchange->among_ranks && exchange->copied.count == 0) return;
  const Phase outer = device_enter(exchange->device, PHASE_HALOS);
  move(exchange, NULL, launch_copy_halo);
  if (exchange->among_ranks) receive_from_others(exchange);
  device_leave(exchange->device, outer);
}

void exchange_run(Exchange *exchange, const Field *from, const Field *to, int count) {
  if (!exchange->among_ranks && exchange->copied.count == 0) return;
  const int capacity = (int)(exchange->cell_bytes / precision_bytes(from->precision));
  for (int first = 0; first < count; first += capacity) {
    exchange_begin(exchange, from + first, to + first, (int)min_int(count - first, capacity));
    exchange_end(exchange);
  }
}
