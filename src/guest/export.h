#ifndef CT_EXPORT_H
#define CT_EXPORT_H

/* For what a program, or another library, calls. exports.map must let it through too. */
#define CT_EXPORT __attribute__((visibility("default")))

#endif
