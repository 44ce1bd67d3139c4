#ifndef CT_PROBE_CONF_H
#define CT_PROBE_CONF_H

/* Gives each NAME=VALUE line of a tuning's file to `set`, or ends the job if it cannot be read. */
void ct_read_conf(const char *directory, const char *file,
                  void (*set)(const char *name, const char *value));

#endif
