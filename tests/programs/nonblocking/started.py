"""A non-blocking sum and broadcast through mpi4py."""
import array

from mpi4py import MPI

world = MPI.COMM_WORLD
sums = array.array("q", [1] * 5000)
copies = array.array("q", [world.rank] * 5000)
MPI.Request.Waitall([world.Iallreduce(MPI.IN_PLACE, sums), world.Ibcast(copies, root=1)])
assert set(sums) == {world.size} and set(copies) == {1}
