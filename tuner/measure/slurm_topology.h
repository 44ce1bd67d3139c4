/* What Slurm knows of the switches, where the site has described them as a tree. */
#ifndef CT_SLURM_TOPOLOGY_H
#define CT_SLURM_TOPOLOGY_H

/* The nodes under this node's leaf switch or, where that is not known, under the site's median one.
 * 0 outside a job, or if Slurm does not tell by `deadline_s`. */
int ct_slurm_leaf_nodes(double deadline_s);

/* The same from the text of scontrol show topology, which it changes, and from an `address` such as
 * spine.leaf3.node52, which may be NULL. */
int ct_leaf_nodes_in_topology(char *listing, const char *address);

#endif
