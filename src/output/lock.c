#include "output/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output/folder.h"

enum { OWNER_BYTES = 300, HOST_BYTES = 256 };

static Path lock_path(const FolderLock *lock) {
  return path_of("%s/" LOCK_FILE, lock->folder.text);
}

static size_t existing_length(const char *folder) {
  size_t length = strlen(folder);
  while (length > 0 && !path_exists(path_of("%.*s", (int)length, folder).text))
    for (length--; length > 0 && folder[length] != '/';) length--;
  return length;
}

static Status refuse(const FolderLock *lock, int file, Error *error) {
  char owner[OWNER_BYTES] = "";
  if (pread(file, owner, sizeof owner - 1, 0) <= 0) snprintf(owner, sizeof owner, "just starting");
  return FAIL(error, STATUS_BAD_INPUT,
              "%s is in use by another job (%.*s). Wait for it to end, or choose another folder "
              "with --output",
              lock->folder.text, (int)strcspn(owner, "\n"), owner);
}

// The name is only for the message above, so a full disk is left for a later write to report.
static void sign(int file) {
  char host[HOST_BYTES] = "";
  if (gethostname(host, sizeof host - 1) == 0 && ftruncate(file, 0) == 0)
    (void)dprintf(file, "process %ld on %s\n", (long)getpid(), host);
}

// The job before may have removed the file between its opening and its locking.
static bool is_still_there(const FolderLock *lock, int file) {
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
  const Status status = is_taken ? refuse(lock, file, error) : STATUS_OK;
  lock->is_held = !is_taken && is_still_there(lock, file);
  lock->is_unguarded = lock->is_held && !is_locked;
  lock->file = file;
  if (lock->is_held)
    sign(file);
  else
    (void)close(file); // Nothing was written.
  return status;
}

Status folder_lock_take(FolderLock *lock, const char *folder, Error *error) {
  *lock = (FolderLock){path_of("%s", folder), existing_length(folder)};
  while (!lock->is_held && lock->status == STATUS_OK) TRY(try_lock(lock, error));
  return STATUS_OK;
}

Status folder_lock_look(FolderLock *lock, const char *folder, Error *error) {
  *lock = (FolderLock){path_of("%s", folder), existing_length(folder)};
  const Path nearest = lock->old_length > 0 ? path_of("%.*s", (int)lock->old_length, folder)
                                            : path_of("%s", folder[0] == '/' ? "/" : ".");
  lock->status = folder_check_writable(nearest.text, &lock->error);
  const int file = open(lock_path(lock).text, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
  if (file < 0) return STATUS_OK;
  struct flock file_lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  const bool is_taken = fcntl(file, F_GETLK, &file_lock) == 0 && file_lock.l_type != F_UNLCK;
  const Status status = is_taken ? refuse(lock, file, error) : STATUS_OK;
  (void)close(file); // Nothing was written.
  return status;
}

Status folder_lock_check(const FolderLock *lock, Error *error) {
  static const char *const INNER[] = {CHECKPOINT_FOLDER, SNAPSHOT_FOLDER, LINE_FOLDER,
                                      SLICE_FOLDER};
  if (lock->status != STATUS_OK) *error = lock->error;
  TRY(lock->status);
  for (int n = 0; n < COUNT_OF(INNER); n++)
    TRY(folder_check_writable(path_of("%s/%s", lock->folder.text, INNER[n]).text, error));
  return STATUS_OK;
}

// What cannot be removed does no harm.
void folder_lock_release(FolderLock *lock) {
  if (!lock->is_held) return;
  (void)unlink(lock_path(lock).text);
  (void)close(lock->file);
  lock->is_held = false;
  for (size_t length = strlen(lock->folder.text); length > lock->old_length; length--)
    if (lock->folder.text[length] == '/' || lock->folder.text[length] == '\0')
      (void)rmdir(path_of("%.*s", (int)length, lock->folder.text).text);
}
