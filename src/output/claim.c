#include "output/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output/folder.h"

enum { OWNER_BYTES = 300, HOST_BYTES = 256 };

static Path lock_path(const Claim *claim) { return path_of("%s/" LOCK_FILE, claim->folder.text); }

static size_t existing_length(const char *folder) {
  size_t length = strlen(folder);
  while (length > 0 && !path_exists(path_of("%.*s", (int)length, folder).text))
    for (length--; length > 0 && folder[length] != '/';) length--;
  return length;
}

static Status refuse(const Claim *claim, int file, Error *error) {
  char owner[OWNER_BYTES] = "";
  if (pread(file, owner, sizeof owner - 1, 0) <= 0) snprintf(owner, sizeof owner, "just starting");
  return FAIL(error, STATUS_BAD_INPUT,
              "%s is in use by another job (%.*s). Wait for it to end, or choose another folder "
              "with --output",
              claim->folder.text, (int)strcspn(owner, "\n"), owner);
}

// The name is only for the message above, so a full disk is left for a later write to report.
static void sign(int file) {
  char host[HOST_BYTES] = "";
  if (gethostname(host, sizeof host - 1) == 0 && ftruncate(file, 0) == 0)
    (void)dprintf(file, "process %ld on %s\n", (long)getpid(), host);
}

// The job before may have removed the file between its opening and its locking.
static bool is_still_there(const Claim *claim, int file) {
  struct stat opened, named;
  return fstat(file, &opened) == 0 && stat(lock_path(claim).text, &named) == 0 &&
         opened.st_ino == named.st_ino;
}

static Status try_lock(Claim *claim, Error *error) {
  claim->status = folder_create(claim->folder.text, &claim->error);
  if (claim->status != STATUS_OK) return STATUS_OK;
  const int file = open(lock_path(claim).text, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  if (file < 0) {
    claim->status = FAIL(&claim->error, STATUS_SYSTEM, "cannot write in %s: %s", claim->folder.text,
                         strerror(errno));
    return STATUS_OK;
  }
  const bool is_locked =
      fcntl(file, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET}) == 0;
  const bool is_taken = !is_locked && (errno == EAGAIN || errno == EACCES);
  const Status status = is_taken ? refuse(claim, file, error) : STATUS_OK;
  claim->is_held = !is_taken && is_still_there(claim, file);
  claim->is_unguarded = claim->is_held && !is_locked;
  claim->file = file;
  if (claim->is_held)
    sign(file);
  else
    (void)close(file); // Nothing was written.
  return status;
}

Status claim_take(Claim *claim, const char *folder, Error *error) {
  *claim = (Claim){path_of("%s", folder), existing_length(folder)};
  while (!claim->is_held && claim->status == STATUS_OK) TRY(try_lock(claim, error));
  return STATUS_OK;
}

Status claim_look(Claim *claim, const char *folder, Error *error) {
  *claim = (Claim){path_of("%s", folder), existing_length(folder)};
  const Path nearest = claim->old_length > 0 ? path_of("%.*s", (int)claim->old_length, folder)
                                             : path_of("%s", folder[0] == '/' ? "/" : ".");
  claim->status = folder_check_writable(nearest.text, &claim->error);
  const int file = open(lock_path(claim).text, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
  if (file < 0) return STATUS_OK;
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  const bool is_taken = fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  const Status status = is_taken ? refuse(claim, file, error) : STATUS_OK;
  (void)close(file); // Nothing was written.
  return status;
}

Status claim_check(const Claim *claim, Error *error) {
  static const char *const INNER[] = {CHECKPOINT_FOLDER, SNAPSHOT_FOLDER, LINE_FOLDER,
                                      SLICE_FOLDER};
  if (claim->status != STATUS_OK) *error = claim->error;
  TRY(claim->status);
  for (int n = 0; n < COUNT_OF(INNER); n++)
    TRY(folder_check_writable(path_of("%s/%s", claim->folder.text, INNER[n]).text, error));
  return STATUS_OK;
}

// What cannot be removed does no harm.
void claim_release(Claim *claim) {
  if (!claim->is_held) return;
  (void)unlink(lock_path(claim).text);
  (void)close(claim->file);
  claim->is_held = false;
  for (size_t length = strlen(claim->folder.text); length > claim->old_length; length--)
    if (claim->folder.text[length] == '/' || claim->folder.text[length] == '\0')
      (void)rmdir(path_of("%.*s", (int)length, claim->folder.text).text);
}
