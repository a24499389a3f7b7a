#include "image/image_file.h"

#include <inttypes.h>
#include <math.h>

#include "base/files.h"
#include "image/raw_stack.h"
#include "image/tiff_stack.h"

enum { HEAD_BYTES = 4, WORDS_IN_A_MESSAGE = 1 << 24 };

// One of the two stacks is open.
typedef struct {
  Shape *shape;
  TiffStack tiff;
  RawStack raw;
  int32_t *values; // of one slice
  Arena arena;
} Stack;

static Status open_tiff(Stack *stack, int64_t file_bytes, Error *error) {
  Shape *shape = stack->shape;
  TRY(tiff_stack_open(&stack->tiff, shape->file, file_bytes, error));
  const int64_t *own = stack->tiff.voxels, *given = shape->voxels;
  if (given[0] > 0 && memcmp(own, given, sizeof shape->voxels) != 0)
    return FAIL(error, STATUS_BAD_INPUT,
                "%s has %" PRId64 " x %" PRId64 " x %" PRId64 " voxels, but voxels = %" PRId64
                " %" PRId64 " %" PRId64 ". A TIFF file does not need that key",
                shape->file, own[0], own[1], own[2], given[0], given[1], given[2]);
  shape->image = (Image){.voxels = {own[0], own[1], own[2]}, .depth = stack->tiff.depth};
  return STATUS_OK;
}

static Status open_stack(Stack *stack, Text *head, Error *error) {
  Shape *shape = stack->shape;
  int64_t file_bytes;
  if (path_is_folder(shape->file))
    return FAIL(error, STATUS_BAD_INPUT,
                "%s is a folder. Join its slices into one file, as tiffcp *.tif stack.tif does",
                shape->file);
  if (file_read_head(shape->file, HEAD_BYTES, head, &file_bytes, error)) return STATUS_BAD_INPUT;
  if (tiff_has_signature(head)) return open_tiff(stack, file_bytes, error);
  TRY(raw_stack_open(&stack->raw, shape, file_bytes, head, error));
  shape->image = (Image){.voxels = {shape->voxels[0], shape->voxels[1], shape->voxels[2]},
                         .depth = stack->raw.depth};
  return STATUS_OK;
}

static void segment_slice(Image *image, int64_t z, const int32_t *values, double threshold) {
  const int32_t highest_pore = (int32_t)floor(fmin(fmax(threshold, INT32_MIN), INT32_MAX));
  int32_t least = INT32_MAX, most = INT32_MIN;
  for (int64_t y = 0; y < image->voxels[1]; y++) {
    uint64_t *words = image_row(image, y, z);
    for (int64_t first = 0; first < image->voxels[0]; first += VOXELS_IN_A_WORD) {
      const int64_t count = min_int(VOXELS_IN_A_WORD, image->voxels[0] - first);
      uint64_t word = 0;
      for (int64_t bit = 0; bit < count; bit++, values++) {
        word |= (uint64_t)(*values > highest_pore) << bit;
        least = *values < least ? *values : least;
        most = *values > most ? *values : most;
      }
      *words++ = word;
    }
  }
  image->least = min_int(image->least, least);
  image->most = max_int(image->most, most);
}

static Status read_own_slices(Stack *stack, const World *world, Arena *arena, Error *error) {
  Image *image = &stack->shape->image;
  if (stack->raw.file && world->rank == 0) TRY(raw_stack_check_guess(&stack->raw, error));
  TRY_ALLOC(arena, image->words, image_word_count(image), error);
  TRY_ALLOC(&stack->arena, stack->values, image->voxels[0] * image->voxels[1], error);
  image->least = INT32_MAX;
  image->most = INT32_MIN;
  const int64_t end = image->voxels[2] * (world->rank + 1) / world->ranks;
  for (int64_t z = image->voxels[2] * world->rank / world->ranks; z < end; z++) {
    TRY(stack->raw.file ? raw_stack_read(&stack->raw, z, stack->values, error)
                        : tiff_stack_read(&stack->tiff, z, stack->values, error));
    segment_slice(image, z, stack->values, stack->shape->threshold);
  }
  return STATUS_OK;
}

static Status check_same_size(const Shape *shape, const World *world, Error *error) {
  int64_t first[AXES];
  memcpy(first, shape->image.voxels, sizeof first);
  world_broadcast(world, first, sizeof first);
  if (memcmp(first, shape->image.voxels, sizeof first) == 0) return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT, "%s is not the same file on all ranks", shape->file);
}

// Each word is zero on all ranks but the one that read it.
static void share(Image *image, const World *world) {
  const int64_t count = image_word_count(image);
  for (int64_t first = 0; first < count; first += WORDS_IN_A_MESSAGE)
    world_sum(world, (int64_t *)image->words + first, min_int(WORDS_IN_A_MESSAGE, count - first));
  int64_t extremes[] = {-image->least, image->most};
  world_max(world, extremes, COUNT_OF(extremes));
  image->least = -extremes[0];
  image->most = extremes[1];
}

Status image_file_load(Shape *shape, const World *world, Arena *arena, Error *error) {
  Stack stack = {.shape = shape};
  Text head = {0};
  Status status = open_stack(&stack, &head, error);
  if (status == STATUS_OK) status = read_own_slices(&stack, world, arena, error);
  text_release(&head);
  tiff_stack_close(&stack.tiff);
  raw_stack_close(&stack.raw);
  arena_release(&stack.arena);
  TRY(world_agree(world, status, error));
  TRY(world_agree(world, check_same_size(shape, world, error), error));
  share(&shape->image, world);
  return STATUS_OK;
}
