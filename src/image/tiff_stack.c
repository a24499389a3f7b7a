#include "image/tiff_stack.h"

#include <inttypes.h>
#include <tiffio.h>

// No compression of a real image is this good, so a header that implies more is damaged.
static const double MOST_VOXELS_IN_A_BYTE = 65536;

enum { MOST_VOXELS_ALONG = 1 << 24, BYTE = 8 };

// A page is stored in blocks, which are tiles or strips.
typedef struct {
  uint32_t width, height, block_width, block_height;
  uint16_t depth, channels, format, compression;
  bool is_tiled;
} Page;

bool tiff_has_signature(const Text *head) {
  static const char SIGNATURES[][5] = {"II*\0", "MM\0*", "II+\0", "MM\0+"};
  for (int n = 0; n < COUNT_OF(SIGNATURES) && head->length >= 4; n++)
    if (memcmp(text_string(head), SIGNATURES[n], 4) == 0) return true;
  return false;
}

static Status refuse_damage(const TiffStack *stack, int64_t page, Error *error) {
  return FAIL(error, STATUS_BAD_INPUT, "%s is damaged or cut short, at its page %" PRId64,
              stack->path, page + 1);
}

// A missing tag leaves a zero.
static Page describe_page(TIFF *file) {
  Page page = {.is_tiled = TIFFIsTiled(file)};
  TIFFGetField(file, TIFFTAG_IMAGEWIDTH, &page.width);
  TIFFGetField(file, TIFFTAG_IMAGELENGTH, &page.height);
  TIFFGetFieldDefaulted(file, TIFFTAG_BITSPERSAMPLE, &page.depth);
  TIFFGetFieldDefaulted(file, TIFFTAG_SAMPLESPERPIXEL, &page.channels);
  TIFFGetFieldDefaulted(file, TIFFTAG_SAMPLEFORMAT, &page.format);
  TIFFGetFieldDefaulted(file, TIFFTAG_COMPRESSION, &page.compression);
  if (page.is_tiled) {
    TIFFGetField(file, TIFFTAG_TILEWIDTH, &page.block_width);
    TIFFGetField(file, TIFFTAG_TILELENGTH, &page.block_height);
    return page;
  }
  TIFFGetFieldDefaulted(file, TIFFTAG_ROWSPERSTRIP, &page.block_height);
  page.block_width = page.width;
  page.block_height = (uint32_t)min_int(page.block_height, page.height);
  return page;
}

static Status check_format(const TiffStack *stack, const Page *page, Error *error) {
  const bool is_float = page->format != SAMPLEFORMAT_UINT && page->format != SAMPLEFORMAT_INT &&
                        page->format != SAMPLEFORMAT_VOID;
  if (page->channels != 1)
    return FAIL(error, STATUS_BAD_INPUT,
                "%s has %d channels, as a colour image does. Save it in greyscale", stack->path,
                page->channels);
  if (is_float || (page->depth != 1 && page->depth != BYTE && page->depth != 2 * BYTE))
    return FAIL(error, STATUS_BAD_INPUT,
                "%s has %s of %d bits. Save it with integers of 8 or 16 bits", stack->path,
                is_float ? "floating-point values" : "values", page->depth);
  if (!TIFFIsCODECConfigured(page->compression))
    return FAIL(error, STATUS_BAD_INPUT,
                "%s has the compression number %d, which libtiff cannot read here. Save it "
                "without compression",
                stack->path, page->compression);
  return STATUS_OK;
}

static bool is_plausible(const TiffStack *stack, uint32_t width, uint32_t height, int64_t pages) {
  return width > 0 && height > 0 && max_int(max_int(width, height), pages) <= MOST_VOXELS_ALONG &&
         (double)width * height * (double)pages <=
             MOST_VOXELS_IN_A_BYTE * (double)stack->file_bytes;
}

static Status add_page(TiffStack *stack, Error *error) {
  uint32_t kind = 0;
  if (TIFFGetField(stack->file, TIFFTAG_SUBFILETYPE, &kind) && kind & FILETYPE_REDUCEDIMAGE)
    return STATUS_OK;
  const Page page = describe_page(stack->file);
  const int64_t before = stack->pages.count;
  TRY(check_format(stack, &page, error));
  if (!is_plausible(stack, page.width, page.height, before + 1) ||
      !is_plausible(stack, page.block_width, page.block_height, 1))
    return refuse_damage(stack, before, error);
  if (before > 0 && (page.width != stack->voxels[0] || page.height != stack->voxels[1] ||
                     page.depth != stack->depth))
    return FAIL(error, STATUS_BAD_INPUT,
                "page %" PRId64 " of %s has %" PRIu32 " x %" PRIu32 " pixels of %d bits, but the "
                "first has %" PRId64 " x %" PRId64 " of %d",
                before + 1, stack->path, page.width, page.height, page.depth, stack->voxels[0],
                stack->voxels[1], stack->depth);
  LIST_ADD(&stack->pages, TIFFCurrentDirOffset(stack->file));
  stack->voxels[0] = page.width;
  stack->voxels[1] = page.height;
  stack->voxels[2] = stack->pages.count;
  stack->depth = page.depth;
  return LIST_CHECK(&stack->pages, error);
}

// ImageJ describes a stack in lines such as images=100. Returns 0 if there is no such line.
static int64_t imagej_number(TIFF *file, const char *line_start) {
  const char *description = NULL;
  if (!TIFFGetField(file, TIFFTAG_IMAGEDESCRIPTION, &description) || !description ||
      strncmp(description, "ImageJ=", strlen("ImageJ=")) != 0)
    return 0;
  const char *line = strstr(description, line_start);
  return line ? strtoll(line + strlen(line_start), NULL, 10) : 0;
}

static Status list_pages(TiffStack *stack, Error *error) {
  const int64_t images = imagej_number(stack->file, "\nimages=");
  const int64_t slices = imagej_number(stack->file, "\nslices=");
  TRY(add_page(stack, error));
  while (!TIFFLastDirectory(stack->file)) {
    if (!TIFFReadDirectory(stack->file)) return refuse_damage(stack, stack->pages.count, error);
    TRY(add_page(stack, error));
  }
  if (stack->pages.count == 0) return refuse_damage(stack, 0, error);
  if (images > stack->pages.count)
    return FAIL(error, STATUS_BAD_INPUT,
                "%s should have %" PRId64 " images, but has pages for only %" PRId64
                ". ImageJ writes a stack of over 4 GB in that way; save such a stack as raw data",
                stack->path, images, stack->pages.count);
  if (slices > 1 && slices < images && images == stack->pages.count)
    return FAIL(error, STATUS_BAD_INPUT,
                "%s has %" PRId64 " images for %" PRId64
                " slices, and so several channels or times. Save one of them alone",
                stack->path, images, slices);
  return STATUS_OK;
}

// Without handlers libtiff prints nothing. The mode keeps it from mapping the file into memory.
Status tiff_stack_open(TiffStack *stack, const char *path, int64_t file_bytes, Error *error) {
  *stack = (TiffStack){.path = path,
                       .file_bytes = file_bytes,
                       .handlers = {TIFFSetErrorHandler(NULL), TIFFSetWarningHandler(NULL)}};
  stack->file = TIFFOpen(path, "rm");
  return stack->file ? list_pages(stack, error) : refuse_damage(stack, 0, error);
}

void tiff_stack_close(TiffStack *stack) {
  if (stack->file) TIFFClose(stack->file);
  if (stack->path) {
    TIFFSetErrorHandler(stack->handlers[0]);
    TIFFSetWarningHandler(stack->handlers[1]);
  }
  free(stack->pages.items);
  *stack = (TiffStack){0};
}

static int64_t row_bytes(const Page *page) {
  return divide_up((int64_t)page->block_width * page->depth, BYTE);
}

// libtiff has put the bytes into this machine's order.
static int32_t value_in_row(const Page *page, const uint8_t *row, int64_t x) {
  const bool is_signed = page->format == SAMPLEFORMAT_INT;
  if (page->depth == 1) return row[x / BYTE] >> (BYTE - 1 - x % BYTE) & 1;
  if (page->depth == BYTE) return is_signed ? (int8_t)row[x] : row[x];
  uint16_t value;
  memcpy(&value, row + 2 * x, sizeof value);
  return is_signed ? (int16_t)value : value;
}

// libtiff gives a block that the file lacks the offset 0, and would read the header in its place.
static bool is_stored(TIFF *file, const Page *page, uint32_t index) {
  const uint64_t *offsets = NULL;
  return index < (page->is_tiled ? TIFFNumberOfTiles(file) : TIFFNumberOfStrips(file)) &&
         TIFFGetField(file, page->is_tiled ? TIFFTAG_TILEOFFSETS : TIFFTAG_STRIPOFFSETS,
                      &offsets) &&
         offsets && offsets[index] != 0;
}

static bool read_block(TIFF *file, const Page *page, uint32_t left, uint32_t top, uint8_t *block,
                       int32_t *values) {
  const int64_t rows = min_int(page->block_height, page->height - top);
  const int64_t columns = min_int(page->block_width, page->width - left);
  const tmsize_t bytes = row_bytes(page) * (page->is_tiled ? page->block_height : rows);
  const uint32_t index =
      page->is_tiled ? TIFFComputeTile(file, left, top, 0, 0) : TIFFComputeStrip(file, top, 0);
  if (!is_stored(file, page, index)) return false;
  const tmsize_t read =
      (page->is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(file, index, block, bytes);
  if (read != bytes) return false;
  for (int64_t y = 0; y < rows; y++)
    for (int64_t x = 0; x < columns; x++)
      values[(top + y) * page->width + left + x] =
          value_in_row(page, block + y * row_bytes(page), x);
  return true;
}

Status tiff_stack_read(TiffStack *stack, int64_t page, int32_t *values, Error *error) {
  if (!TIFFSetSubDirectory(stack->file, stack->pages.items[page]))
    return refuse_damage(stack, page, error);
  const Page own = describe_page(stack->file);
  if (own.width != stack->voxels[0] || own.height != stack->voxels[1] ||
      own.depth != stack->depth || !is_plausible(stack, own.block_width, own.block_height, 1))
    return refuse_damage(stack, page, error);
  uint8_t *block = calloc(own.block_height, (size_t)row_bytes(&own));
  if (!block) return FAIL(error, STATUS_SYSTEM, "out of memory for a page of %s", stack->path);
  bool is_sound = true;
  for (uint32_t top = 0; top < own.height && is_sound; top += own.block_height)
    for (uint32_t left = 0; left < own.width && is_sound; left += own.block_width)
      is_sound = read_block(stack->file, &own, left, top, block, values);
  free(block);
  return is_sound ? STATUS_OK : refuse_damage(stack, page, error);
}
