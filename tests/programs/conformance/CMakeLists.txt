# Legal programs that a tuning once broke, and libraries that break an MPI's algorithms.
