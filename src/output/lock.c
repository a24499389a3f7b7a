#include "output/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/portable.h"
#include "output/file_names.h"

enum { OWNER_BYTES = 300, HOST_BYTES = 256 };

static Path lock_path(const FolderLock *lock) {
  return path_of("%s/" LOCK_FILE, lock->folder.text);
}

static size_t length_of_existing_part(const char *folder) {
  size_t length = strlen(folder);
  while (length > 0 && !path_exists(path_of("%.*s", (int)length, folder).text))
    for (length--; length > 0 && folder[length] != '/';) length--;
  return length;
}

static Status refuse_second_job(const FolderLock *lock, int file, Error *error) {
  char owner[OWNER_BYTES] = "";
  if (pread(file, owner, sizeof owner - 1, 0) <= 0) snprintf(owner, sizeof owner, "just starting");
  return FAIL(error, STATUS_BAD_INPUT,
              "%s is in use by another job (%.*s). Wait for it to end, or choose another folder "
              "with --output",
              lock->folder.text, (int)strcspn(owner, "\n"), owner);
}

// The owner's name serves only the message above, so a full disk is left for a later write to
// report.
static void write_owner(int file) {
  char host[HOST_BYTES] = "";
  if (gethostname(host, sizeof host - 1) == 0 && ftruncate(file, 0) == 0)
    (void)dprintf(file, "process %ld on %s\n", (long)getpid(), host);
}

// The previous job may have removed the lock file after this one opened it, and before it was
// locked.
static bool is_current_lock_file(const FolderLock *lock, int file) {
  struct stat opened, named;
  return fstat(file, &opened) == 0 && stat(lock_path(lock).text, &named) == 0 &&
         opened.st_ino == named.st_ino;
}

static Status try_lock(FolderLock *lock, Error *error) {
  lock->status = folder_create(lock->folder.text, &lock->error);
  if (lock->status != STATUS_OK) return STATUS_OK;
  const int file = open(lock_path(lock).text, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  if (file < 0) {
    lock->status = FAIL(&lock->error, STATUS_SYSTEM, "cannot write in %s: %s", lock->folder.text,
                        strerror(errno));
    return STATUS_OK;
  }
  const bool is_locked =
      fcntl(file, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET}) == 0;
  const bool is_taken = !is_locked && (errno == EAGAIN || errno == EACCES);
  const Status status = is_taken ? refuse_second_job(lock, file, error) : STATUS_OK;
  lock->is_held = !is_taken && is_current_lock_file(lock, file);
  lock->is_unsupported = lock->is_held && !is_locked;
  lock->file = file;
  if (lock->is_held)
    write_owner(file);
  else
    (void)close(file); // Nothing was written.
  return status;
}

Status folder_lock_acquire(FolderLock *lock, const char *folder, Error *error) {
  *lock = (FolderLock){path_of("%s", folder), length_of_existing_part(folder)};
  while (!lock->is_held && lock->status == STATUS_OK) TRY(try_lock(lock, error));
  return STATUS_OK;
}

Status folder_lock_dry_run(FolderLock *lock, const char *folder, Error *error) {
  *lock = (FolderLock){path_of("%s", folder), length_of_existing_part(folder)};
  const Path nearest = lock->existing_length > 0
                           ? path_of("%.*s", (int)lock->existing_length, folder)
                           : path_of("%s", folder[0] == '/' ? "/" : ".");
  lock->status = folder_check_writable(nearest.text, &lock->error);
  const int file = open(lock_path(lock).text, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
  if (file < 0) return STATUS_OK;
  struct flock file_lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  const bool is_taken = fcntl(file, F_GETLK, &file_lock) == 0 && file_lock.l_type != F_UNLCK;
  const Status status = is_taken ? refuse_second_job(lock, file, error) : STATUS_OK;
  (void)close(file); // Nothing was written.
  return status;
}

Status folder_lock_check_writable(const FolderLock *lock, Error *error) {
  static const char *const SUBFOLDERS[] = {CHECKPOINT_FOLDER, SNAPSHOT_FOLDER, LINE_FOLDER,
                                           SLICE_FOLDER};
  if (lock->status != STATUS_OK) *error = lock->error;
  TRY(lock->status);
  for (int n = 0; n < COUNT_OF(SUBFOLDERS); n++)
    TRY(folder_check_writable(path_of("%s/%s", lock->folder.text, SUBFOLDERS[n]).text, error));
  return STATUS_OK;
}

// Failures are ignored, since a lock file or an empty folder that stays does no harm.
void folder_lock_release(FolderLock *lock) {
  if (!lock->is_held) return;
  (void)unlink(lock_path(lock).text);
  (void)close(lock->file);
  lock->is_held = false;
  for (size_t length = strlen(lock->folder.text); length > lock->existing_length; length--)
    if (lock->folder.text[length] == '/' || lock->folder.text[length] == '\0')
      (void)rmdir(path_of("%.*s", (int)length, lock->folder.text).text);
}
