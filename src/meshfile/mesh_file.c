#include "meshfile/mesh_file.h"

#include <zlib.h>

#include "base/files.h"
#include "ini/input.h"
#include "meshfile/obj.h"
#include "meshfile/stl.h"

enum { SNIFFED_BYTES = 1000 };
static const int64_t MAX_BYTES = INT64_C(1) << 34;

#define EXPORT_IT "; export it as STL or OBJ"
#define UNPACK_IT "; unpack it, since only gzip is read"

// What users may have in place of a file that can be read.
static const struct {
  const char *beginning, *what;
} OTHER_FORMATS[] = {
    {"ISO-10303", "a STEP file" EXPORT_IT},
    {"ply\n", "a PLY file" EXPORT_IT},
    {"ply\r", "a PLY file" EXPORT_IT},
    {"glTF", "a glTF file" EXPORT_IT},
    {"Kaydara FBX", "an FBX file" EXPORT_IT},
    {"# vtk DataFile", "a VTK file" EXPORT_IT},
    {"PK\x03\x04", "a zip archive or a 3MF file; unpack it, or export it as STL or OBJ"},
    {"BZh", "packed by bzip2" UNPACK_IT},
    {"\xfd\x37zXZ", "packed by xz" UNPACK_IT},
    {"\x28\xb5\x2f\xfd", "packed by zstd" UNPACK_IT},
    {"version https://git-lfs", "only a pointer of Git LFS; fetch the file with git lfs pull"},
};

static Span whole(const Text *text) { return (Span){text_string(text), text->length}; }

static bool begins_with(Span contents, const char *beginning) {
  return contents.length >= strlen(beginning) &&
         memcmp(contents.start, beginning, strlen(beginning)) == 0;
}

// Many binary STL files begin with "solid" too, but their counts and numbers hold zero bytes.
static bool is_text(Span contents) {
  return !memchr(contents.start, 0, (size_t)min_int((int64_t)contents.length, SNIFFED_BYTES));
}

static bool fits_binary_stl(Span contents) {
  return stl_check_binary(contents, (int64_t)contents.length, "", &(Error){""}) == STATUS_OK;
}

// Replaces the message about a file that was refused, if it has some other known format.
static Status name_other_format(Status status, Span head, const char *path, Error *error) {
  enum { TAR_MARK = 257 };
  if (status != STATUS_BAD_INPUT) return status;
  for (int n = 0; n < COUNT_OF(OTHER_FORMATS); n++)
    if (begins_with(head, OTHER_FORMATS[n].beginning))
      return FAIL(error, status, "%s is %s", path, OTHER_FORMATS[n].what);
  if (head.length > TAR_MARK &&
      begins_with(span_between(head.start + TAR_MARK, span_end(head)), "ustar"))
    return FAIL(error, status, "%s is a tar archive; unpack it", path);
  return status;
}

static Status read_packed(gzFile file, const char *path, Text *contents, Error *error) {
  char piece[1 << 16];
  for (int count; (count = gzread(file, piece, sizeof piece)) > 0;) {
    text_append_bytes(contents, piece, (size_t)count);
    TRY(text_check(contents, error));
    if ((int64_t)contents->length > MAX_BYTES)
      return FAIL(error, STATUS_BAD_INPUT, "%s unpacks to more than the limit of %d GiB", path,
                  (int)(MAX_BYTES >> 30));
  }
  int code;
  const char *cause = gzerror(file, &code);
  if (code == Z_OK) return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT, "a gzipped file is %s: %s",
              code == Z_BUF_ERROR    ? "truncated"
              : code == Z_DATA_ERROR ? "damaged"
                                     : "unreadable",
              cause);
}

static Status unpack(const char *path, Text *contents, Error *error) {
  gzFile file = gzopen(path, "rb");
  if (!file) return FAIL(error, STATUS_SYSTEM, "cannot open %s to unpack it", path);
  const Status status = read_packed(file, path, contents, error);
  if (gzclose(file) == Z_OK || status != STATUS_OK) return status;
  return FAIL(error, STATUS_SYSTEM, "cannot close %s", path);
}

Status mesh_file_read(const char *path, Text *contents, Error *error) {
  int64_t bytes;
  TRY(file_read_head(path, SNIFFED_BYTES, contents, &bytes, error));
  const Span head = whole(contents);
  const bool is_packed = begins_with(head, "\x1f\x8b\x08");
  if (!is_packed && !is_text(head) && !input_is_utf16(contents))
    TRY(name_other_format(stl_check_binary(head, bytes, path, error), head, path, error));
  text_truncate(contents, 0);
  TRY(is_packed ? unpack(path, contents, error) : file_read(path, MAX_BYTES, contents, error));
  // The header of a binary STL file may be UTF-16 too.
  return fits_binary_stl(whole(contents)) ? STATUS_OK : input_convert_utf16(contents, path, error);
}

static Status parse(Span contents, Soup *soup) {
  if (!is_text(contents) || fits_binary_stl(contents)) return stl_parse_binary(contents, soup);
  if (begins_with(contents, "\ufeff"))
    contents = span_between(contents.start + strlen("\ufeff"), span_end(contents));
  if (stl_is_text(contents)) return stl_parse_text(contents, soup);
  if (obj_is_text(contents)) return obj_parse(contents, soup);
  return FAIL(soup->error, STATUS_BAD_INPUT, "%s is not an STL or OBJ file: it is %s", soup->path,
              contents.length ? "text, but does not begin with 'solid', and has no line 'v X Y Z'"
                              : "empty");
}

Status mesh_file_parse(const Text *contents, Shape *shape, Triangle **triangles, Arena *arena,
                       Error *error) {
  Soup soup = {.path = shape->file, .arena = arena, .error = error, .name = span_of("")};
  Status status = parse(whole(contents), &soup);
  if (status == STATUS_OK) status = soup_finish(&soup, shape, triangles);
  soup_release(&soup);
  return name_other_format(status, whole(contents), shape->file, error);
}
