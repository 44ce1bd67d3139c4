/* colltune-agent is what Open MPI 4 starts in place of each rank of a script's or a module's job.
 * Its mpirun takes either -x or a list of variables, and a script may use either. But it passes on
 * all that begin with OMPI_, so colltune's travel under such names, and the agent gives them back
 * their own.
 */
#ifndef CT_GUEST_AGENT_H
#define CT_GUEST_AGENT_H

#define CT_AGENT_FILE "colltune-agent"
#define CT_AGENT_PREFIX "OMPI_COLLTUNE_CARRIES_"

#endif
