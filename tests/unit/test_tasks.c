// Threads must leave lists in the order of a plain loop.
#include <omp.h>

#include "parallel/tasks.h"
#include "support.h"

typedef struct {
  int64_t key, order;
} Item;

typedef struct {
  LIST_OF(Item) items;
  LIST_OF(char) thirds;
} Lists;

static const int TEAMS[] = {1, 2, 3, 7};

static void list_cells(void *worker, void *context, Batch batch) {
  Lists *lists = worker;
  const Box box = *(Box *)context;
  FOR_EACH_CELL_OF_BATCH(at, box, batch) {
    const int64_t position = box_position(box, at);
    LIST_ADD(&lists->items, (Item){position * 7919 % 1000, position});
    if (position % 3 == 0) LIST_ADD(&lists->thirds, (char)(position % 100));
  }
}

static void add_box(Lists *lists, Box box) {
  tasks_run(tasks_over_rows(
      box, (Tasks){list_cells, &box, .worker = lists, .worker_bytes = sizeof *lists,
                   .lists = {TASK_LIST(&lists->items), TASK_LIST(&lists->thirds)}}));
}

static void tasks_append_in_the_order_of_their_items(void **state) {
  (void)state;
  const Box box = {{-1, 2, 3}, {29, 42, 23}};
  for (int n = 0; n < COUNT_OF(TEAMS); n++) {
    omp_set_num_threads(TEAMS[n]);
    Lists lists = {0};
    add_box(&lists, box);
    add_box(&lists, box_with_range(box, 0, 5, 5));
    add_box(&lists, box);
    assert_int_equal(lists.items.count, 2 * box_cells(box));
    assert_int_equal(lists.thirds.count, 2 * box_cells(box) / 3);
    for (int64_t k = 0; k < lists.items.count; k++)
      assert_int_equal(lists.items.items[k].order, k % box_cells(box));
    for (int64_t k = 0; k < lists.thirds.count; k++)
      assert_int_equal(lists.thirds.items[k], 3 * k % 100);
    free(lists.items.items);
    free(lists.thirds.items);
  }
}

static int compare_keys(const void *one, const void *other) {
  return ORDER_OF(((const Item *)one)->key, ((const Item *)other)->key);
}

static void threads_sort_as_one_does(void **state) {
  (void)state;
  for (int n = 0; n < COUNT_OF(TEAMS); n++) {
    omp_set_num_threads(TEAMS[n]);
    Lists lists = {0};
    add_box(&lists, (Box){{0, 0, 0}, {31, 29, 23}});
    LIST_SORT(&lists.items, compare_keys);
    const Item *items = lists.items.items;
    int64_t sum = items->order;
    for (int64_t k = 1; k < lists.items.count; k++) {
      assert_true(items[k - 1].key <= items[k].key);
      assert_true(items[k - 1].key < items[k].key || items[k - 1].order < items[k].order);
      sum += items[k].order;
    }
    assert_int_equal(sum, lists.items.count * (lists.items.count - 1) / 2);
    free(lists.items.items);
    free(lists.thirds.items);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(tasks_append_in_the_order_of_their_items),
      cmocka_unit_test(threads_sort_as_one_does),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
