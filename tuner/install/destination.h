/* The file that a tuning is installed into, and the folder of copies that it names. */
#ifndef CT_DESTINATION_H
#define CT_DESTINATION_H

#include "src/core/atomic.h"
#include "tuner/install/block.h"
#include "tuner/install/programs.h"

typedef struct {
    char *path; /* absolute, with symbolic links followed */
    bool is_module;
    bool is_linked;          /* the name that the MPI knows it by is such a link */
    int missing_directories; /* above it */
    char *copies;            /* the folder with a folder for each tuning that was installed */
    char *text;              /* NULL if the file does not exist */
    ct_split_text split;
} ct_destination;

/* Reads the file and changes nothing. The name of a module's folder of copies starts with a
 * dot, which hides it. The caller frees the place, also on failure. */
colltune_status ct_destination_open(const char *path, bool is_module, ct_destination *place,
                                    colltune_error *error);
void ct_destination_free(ct_destination *place);

/* Fails if this user could not change the file. */
colltune_status ct_destination_check_writable(const ct_destination *place, colltune_error *error);

/* Where files of this content go. Other content gets another folder, so that a job which is
 * starting never finds its files changed. The caller frees the path. */
char *ct_destination_folder_for(const ct_destination *place, const ct_text_files *files);

/* Such a folder's name. */
enum { CT_DIGEST_LETTERS = 16 };
bool ct_starts_with_digest(const char *text);

typedef struct {
    char *folder;
    ct_text_files files;
    const ct_program *programs; /* NULL for none */
    char *programs_folder;      /* which tunings share */
} ct_copies;

colltune_status ct_copies_add_programs(const ct_destination *place, const ct_program *programs,
                                       ct_copies *copies, colltune_error *error);
void ct_copies_free(ct_copies *copies);

/* Writes the copies, and then replaces the file, which keeps its owner and permissions. It fails
 * if the file has changed since it was read. A failure leaves nothing behind. */
colltune_status ct_destination_install(const ct_destination *place, const char *text,
                                       const ct_copies *copies, colltune_error *error);

/* Likewise replaces the file, or for NULL removes it. */
colltune_status ct_destination_restore(const ct_destination *place, const char *text,
                                       colltune_error *error);

/* Removes every tuning's copies, and the empty directories that were made for the file. */
void ct_destination_remove_copies(const ct_destination *place);

#endif
