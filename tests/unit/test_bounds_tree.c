// The tree of bounding boxes, against a search of them all.
#include "base/hash.h"
#include "grid/bounds_tree.h"
#include "support.h"

enum { BOXES = 1000 };

static Bounds drawn_box(uint64_t *seed) {
  Bounds box;
  for (int axis = 0; axis < AXES; axis++) {
    *seed = hash_join(*seed, 1);
    box.lo[axis] = *seed % 97 == 0 ? -INFINITY : (double)(*seed % 20);
    box.hi[axis] = *seed % 89 == 0 ? INFINITY : (double)(*seed % 20 + (*seed >> 32) % 3);
  }
  return box;
}

static void a_query_finds_each_box_that_it_meets_once(void **state) {
  (void)state;
  Bounds boxes[BOXES];
  BoundsNode leaves[BOXES];
  uint64_t seed = 0;
  for (int n = 0; n < BOXES; n++)
    leaves[n] = (BoundsNode){.bounds = boxes[n] = drawn_box(&seed), .item = n};
  Arena arena = {0};
  BoundsTree tree;
  assert_int_equal(bounds_tree_create(&tree, leaves, BOXES, &arena, &(Error){0}), STATUS_OK);
  for (int trial = 0; trial < 100; trial++) {
    const Bounds query = drawn_box(&seed);
    int found[BOXES] = {0};
    int64_t cursor = 0;
    for (const BoundsNode *leaf; (leaf = bounds_tree_next(&tree, &query, &cursor));)
      found[leaf->item]++;
    for (int n = 0; n < BOXES; n++) assert_int_equal(found[n], bounds_meet(&boxes[n], &query));
  }
  arena_release(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_query_finds_each_box_that_it_meets_once)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
