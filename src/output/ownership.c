#include "output/ownership.h"

#include "output/case_copy.h"
#include "output/file_names.h"
#include "output/summary.h"
#include "output/xdmf.h"

// The signature of HDF5, and the version of the superblock that goes with the format of 1.8.
#define HDF5_BEGINNING "\x89HDF\r\n\x1a\n\x02"

// The superblock has the file's length at END_AT. The root's attributes are written first, and so
// lie within the head. They are sought as bytes, since HDF5 does not open a damaged file.
enum { END_AT = 28, END_BYTES = 8, HEAD_BYTES = 2048 };

static bool ends_with(const char *path, const char *end) {
  return strlen(path) >= strlen(end) && strcmp(path + strlen(path) - strlen(end), end) == 0;
}

static bool has_string(const Text *head, const char *string) {
  return memmem(text_string(head), head->length, string, strlen(string) + 1) != NULL;
}

static bool is_cut_off_in_head(const Text *head) {
  if (head->length < END_AT + END_BYTES) return true;
  uint64_t end = 0;
  for (int n = END_BYTES - 1; n >= 0; n--) end = end << 8 | (unsigned char)head->bytes[END_AT + n];
  return head->length < HEAD_BYTES && head->length < end;
}

static bool is_marked(const Text *head) {
  return has_string(head, MARK_NAME) && has_string(head, MARK_VALUE);
}

// A checkpoint's XDMF file vouches for it, however damaged it is.
static bool is_vouched_for(const char *path) {
  const Path index = path_of("%.*s.xmf", (int)(strlen(path) - strlen(".h5")), path);
  return ends_with(path_folder(path).text, "/" CHECKPOINT_FOLDER) &&
         file_begins_with(index.text, XDMF_SIGNATURE);
}

static bool is_our_hdf5(const char *path) {
  if (is_vouched_for(path)) return true;
  Text head = {0};
  int64_t size;
  const bool is_ours = file_may_begin_with(path, HDF5_BEGINNING) &&
                       file_read_head(path, HEAD_BYTES, &head, &size, &(Error){0}) == STATUS_OK &&
                       (is_cut_off_in_head(&head) || is_marked(&head));
  text_release(&head);
  return is_ours;
}

bool ownership_is_ours(const char *path) {
  if (ends_with(path, ".h5")) return is_our_hdf5(path);
  if (ends_with(path, ".xmf")) return file_may_begin_with(path, XDMF_SIGNATURE);
  if (ends_with(path, ".txt")) return file_may_begin_with(path, CASE_COPY_SIGNATURE);
  if (ends_with(path, ".json")) return file_may_begin_with(path, SUMMARY_SIGNATURE);
  return file_may_begin_with(
      path, ends_with(path, "/" PROFILES_FILE) ? "?,u,v,w,p,uu,vv,ww,uv,uw,vw" : "step,time");
}

Status ownership_refuse(const char *path, Error *error) {
  TRY(file_check_readable(path, error));
  return FAIL(error, STATUS_BAD_INPUT,
              "%s is in the way, and is not as flowsolve writes it. Move it, or choose another "
              "folder with --output",
              path);
}

Status ownership_check(const char *path, Error *error) {
  return !path_exists(path) || ownership_is_ours(path) ? STATUS_OK : ownership_refuse(path, error);
}
