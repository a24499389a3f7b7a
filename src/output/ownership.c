#include "output/ownership.h"

#include <errno.h>

#include "formats/h5file.h"
#include "formats/xdmf.h"
#include "output/file_names.h"
#include "output/resolved_case.h"
#include "output/summary.h"

// A file begins with HDF5's format signature, and the superblock version of the 1.8 format.
#define HDF5_MAGIC "\x89HDF\r\n\x1a\n\x02"

// The superblock stores the file's length at LENGTH_OFFSET. The signature attribute is written
// first, so it lies within the first HEAD_BYTES. It is searched as bytes because HDF5 cannot open a
// damaged file, and a run must be able to replace its own damaged files.
enum { LENGTH_OFFSET = 28, LENGTH_BYTES = 8, HEAD_BYTES = 2048 };

static bool ends_with(const char *path, const char *end) {
  return strlen(path) >= strlen(end) && strcmp(path + strlen(path) - strlen(end), end) == 0;
}

static bool has_string(const Text *head, const char *string) {
  return memmem(text_string(head), head->length, string, strlen(string) + 1) != NULL;
}

static bool is_truncated_in_head(const Text *head) {
  if (head->length < LENGTH_OFFSET + LENGTH_BYTES) return true;
  uint64_t end = 0;
  for (int n = LENGTH_BYTES - 1; n >= 0; n--)
    end = end << 8 | (unsigned char)head->bytes[LENGTH_OFFSET + n];
  return head->length < HEAD_BYTES && head->length < end;
}

static bool has_signature(const Text *head) {
  return has_string(head, H5_SIGNATURE_NAME) && has_string(head, H5_SIGNATURE_VALUE);
}

// The XDMF file beside a checkpoint identifies it, however damaged the checkpoint is.
static Status match_checkpoint_xdmf(const char *path, HeadMatch *match, Error *error) {
  const Path index = path_of("%.*s.xmf", (int)(strlen(path) - strlen(".h5")), path);
  *match = MATCH_NONE;
  if (!ends_with(path_folder(path).text, "/" CHECKPOINT_FOLDER)) return STATUS_OK;
  return file_match_beginning(index.text, XDMF_SIGNATURE, match, error);
}

static Status match_hdf5(const char *path, HeadMatch *match, Error *error) {
  TRY(match_checkpoint_xdmf(path, match, error));
  if (*match == MATCH_WHOLE) return STATUS_OK;
  TRY(file_match_beginning(path, HDF5_MAGIC, match, error));
  if (*match == MATCH_NONE) return STATUS_OK;
  Text head = {0};
  int64_t size;
  const Status status = file_read_head(path, HEAD_BYTES, &head, &size, error);
  if (!is_truncated_in_head(&head) && !has_signature(&head)) *match = MATCH_NONE;
  text_release(&head);
  return status;
}

static const char *text_signature(const char *path) {
  if (ends_with(path, ".xmf")) return XDMF_SIGNATURE;
  if (ends_with(path, ".txt")) return RESOLVED_CASE_SIGNATURE;
  if (ends_with(path, ".json")) return SUMMARY_SIGNATURE;
  return ends_with(path, "/" PROFILES_FILE) ? "?,u,v,w,p,uu,vv,ww,uv,uw,vw" : "step,time";
}

Status ownership_find(const char *path, Owner *owner, Error *error) {
  *owner = OWNER_NONE;
  if (!path_exists(path))
    return errno == ENOENT || errno == ENOTDIR ? STATUS_OK
                                               : file_failure("read", path, errno, error);
  HeadMatch match;
  TRY(ends_with(path, ".h5") ? match_hdf5(path, &match, error)
                             : file_match_beginning(path, text_signature(path), &match, error));
  *owner = match == MATCH_NONE ? OWNER_OTHER : OWNER_US;
  return STATUS_OK;
}

Status ownership_refuse(const char *path, Error *error) {
  TRY(file_check_readable(path, error));
  return FAIL(error, STATUS_BAD_INPUT,
              "%s is in the way, and is not as flowsolve writes it. Move it, or choose another "
              "folder with --output",
              path);
}

Status ownership_check(const char *path, Error *error) {
  Owner owner;
  TRY(ownership_find(path, &owner, error));
  return owner == OWNER_OTHER ? ownership_refuse(path, error) : STATUS_OK;
}
