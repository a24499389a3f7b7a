#include "parallel/exchange.h"

#include <limits.h>

#include "kernels/launch.h"
#include "parallel/communicators.h"

enum { BYTES_AN_ENTRY = MAX_LISTED_FIELDS * sizeof(float), TAG = 1 };

// The sending or the receiving end.
typedef struct {
  const int64_t *elements; // on the device
  int64_t count;
  Route *routes;
  int route_count;
  char *buffer;      // on the device
  char *host_buffer; // what MPI sees: on the CPU, the same memory
} Port;

struct Exchange {
  World *world;
  Device *device;
  bool among_ranks;
  Port sent, received;
  const int64_t *copied_from, *copied_to;
  int64_t copied_count;
  MPI_Request *requests;
  CopyListed underway;
};

static const int64_t *clone_elements(Device *device, const RouteList *list) {
  return device_clone(device, list->elements, list->count * (int64_t)sizeof(int64_t));
}

static Status open_port(Port *port, const RouteList *list, Device *device, Arena *arena,
                        Error *error) {
  if (list->count > INT_MAX / MAX_LISTED_FIELDS)
    return FAIL(error, STATUS_SYSTEM, "a rank's halo is too large for MPI: use more ranks");
  port->elements = clone_elements(device, list);
  port->count = list->count;
  port->route_count = list->route_count;
  TRY_TAKE(arena, port->routes, list->route_count, error);
  memcpy(port->routes, list->routes, (size_t)list->route_count * sizeof(Route));
  port->host_buffer = port->buffer = device_allocate(device, list->count * BYTES_AN_ENTRY);
  if (device->kind == DEVICE_GPU)
    TRY_TAKE(arena, port->host_buffer, list->count * BYTES_AN_ENTRY, error);
  return STATUS_OK;
}

static Status adopt_routes(Exchange *exchange, const Routes *routes, Arena *arena, Error *error) {
  TRY(open_port(&exchange->sent, &routes->sent, exchange->device, arena, error));
  TRY(open_port(&exchange->received, &routes->received, exchange->device, arena, error));
  exchange->copied_from = clone_elements(exchange->device, &routes->copied_from);
  exchange->copied_to = clone_elements(exchange->device, &routes->copied_to);
  exchange->copied_count = routes->copied_to.count;
  const int64_t messages = routes->sent.route_count + routes->received.route_count;
  exchange->requests = arena_take(arena, messages, sizeof(MPI_Request), error);
  return exchange->requests ? STATUS_OK : STATUS_SYSTEM;
}

Status exchange_create(Exchange **exchange, const RoutePlan *plan, World *world, Device *device,
                       Arena *arena, Error *error) {
  TRY_TAKE(arena, *exchange, 1, error);
  **exchange = (Exchange){
      .world = world, .device = device, .among_ranks = partition_ranks(plan->partition) > 1};
  Arena scratch = {0};
  Routes routes;
  Status status = routes_find(&routes, plan, &scratch, error);
  if (status == STATUS_OK) status = adopt_routes(*exchange, &routes, arena, error);
  arena_release(&scratch);
  return status;
}

int exchange_capacity(Precision precision) {
  return (int)(BYTES_AN_ENTRY / precision_bytes(precision));
}

static int64_t entry_bytes(const Exchange *exchange) {
  return exchange->underway.field_count * precision_bytes(exchange->underway.fields[0].precision);
}

static void copy_through_buffer(Exchange *exchange, const Port *port, int variant) {
  CopyListed *copy = &exchange->underway;
  const Precision precision = copy->fields[0].precision;
  copy->from = copy->to = port->elements;
  copy->buffer = (Field){port->buffer, port->count * copy->field_count, precision};
  launch_copy_listed(exchange->device, sweep_over_list(port->count, precision, variant), copy);
}

static void post_messages(Exchange *exchange, bool sending) {
  const Port *port = sending ? &exchange->sent : &exchange->received;
  MPI_Request *requests = exchange->requests + (sending ? exchange->received.route_count : 0);
  MPI_Comm all = exchange->world->communicators->all;
  const int64_t bytes = entry_bytes(exchange);
  for (int n = 0; n < port->route_count; n++) {
    const Route route = port->routes[n];
    char *start = port->host_buffer + route.first * bytes;
    const int words = (int)(route.count * bytes / (int64_t)sizeof(int32_t));
    if (sending)
      MPI_REQUIRE(MPI_Isend(start, words, MPI_INT32_T, route.rank, TAG, all, &requests[n]));
    else
      MPI_REQUIRE(MPI_Irecv(start, words, MPI_INT32_T, route.rank, TAG, all, &requests[n]));
  }
}

static void send_to_others(Exchange *exchange) {
  const Port *port = &exchange->sent;
  const int64_t bytes = port->count * entry_bytes(exchange);
  post_messages(exchange, false);
  copy_through_buffer(exchange, port, LISTED_PACK);
  if (port->host_buffer != port->buffer)
    device_download(exchange->device, port->host_buffer, port->buffer, bytes);
  post_messages(exchange, true);
  exchange->world->halo_exchanges++;
  exchange->world->halo_bytes += bytes;
}

void exchange_begin(Exchange *exchange, const Field *fields, int count) {
  CopyListed *copy = &exchange->underway;
  memcpy(copy->fields, fields, (size_t)count * sizeof *fields);
  copy->field_count = count;
  if (exchange->among_ranks) send_to_others(exchange);
  copy->from = exchange->copied_from;
  copy->to = exchange->copied_to;
  launch_copy_listed(exchange->device,
                     sweep_over_list(exchange->copied_count, fields->precision, LISTED_WITHIN),
                     copy);
}

void exchange_end(Exchange *exchange) {
  if (!exchange->among_ranks) return;
  const Port *port = &exchange->received;
  MPI_REQUIRE(MPI_Waitall(port->route_count + exchange->sent.route_count, exchange->requests,
                          MPI_STATUSES_IGNORE));
  if (port->host_buffer != port->buffer)
    device_upload(exchange->device, port->buffer, port->host_buffer,
                  port->count * entry_bytes(exchange));
  copy_through_buffer(exchange, port, LISTED_UNPACK);
}

void exchange_run(Exchange *exchange, const Field *fields, int count) {
  if (!exchange->among_ranks && exchange->copied_count == 0) return;
  const int capacity = exchange_capacity(fields->precision);
  for (int first = 0; first < count; first += capacity) {
    exchange_begin(exchange, fields + first, (int)min_int(count - first, capacity));
    exchange_end(exchange);
  }
}
