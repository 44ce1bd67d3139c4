/* `colltune-fit TABLES` is what a module of rules asks while it is loaded. It prints the index of
 * the table in that list which was made for this node, or else why there is none. */
#ifndef CT_GUEST_FIT_H
#define CT_GUEST_FIT_H

#define CT_FIT_FILE "colltune-fit"

#endif
