# Libraries that make a node, a file system or an MPI misbehave.
