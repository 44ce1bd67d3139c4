"""On two ranks: rank 1 waits 0.1 s for a collective and as long for a message."""
import array
import time

from mpi4py import MPI

world = MPI.COMM_WORLD
number = array.array("i", [1])
for step in (lambda: world.Iallreduce(MPI.IN_PLACE, number).Wait(),
             lambda: world.recv(source=0) if world.rank else world.send("text", dest=1)):
    time.sleep(0 if world.rank else 0.1)
    step()
