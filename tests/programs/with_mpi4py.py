"""Prints a digest of what every rank gets from mpi4py's collectives, on objects and on buffers."""
import array
import hashlib

from mpi4py import MPI

world = MPI.COMM_WORLD
rank, size = world.rank, world.size
numbers = array.array("q", range(rank, rank + 5000 * size))
sums, shuffled = array.array("q", numbers), array.array("q", numbers)
world.Allreduce(MPI.IN_PLACE, sums)
world.Alltoall(numbers, shuffled)
half = world.Split(rank % 2, -rank)
results = [
    sums.tolist(), shuffled.tolist(), world.bcast({"text": "x" * 70000, "from": rank}, root=1),
    world.allgather([rank] * rank), world.scatter([str(i) * i for i in range(size)], root=2),
    world.allreduce([rank]), half.alltoall([(rank, i) for i in range(half.size)]),
]
everything = world.gather(results)
if rank == 0:
    print(hashlib.sha256(repr(everything).encode()).hexdigest())
