"""The selector beside a GPU. It is a stand-in, whose memory faults when the host touches it."""
import os

from harness import PROGRAMS, context, mpirun, run
from selector import block, rule, summary_of
from test_guest import GuestCase, lines_of

DRIVER = PROGRAMS / "libcuda.so"
AWARE = f"{PROGRAMS}/libgpu_aware_mpi.so:{os.environ.get('LD_PRELOAD', '')}"
OWN = "allreduce", "colltune.shared_flat"
DEFAULT = "allreduce", "default"


class Gpus(GuestCase):
    def setUp(self):
        super().setUp()
        self.write_table({"allreduce": [block(rule(OWN[1]))]})

    def calls(self, on_host, on_device, *options, status=0, **env):
        return self.site.run("run", "--summary", *options, "--", *mpirun(2), PROGRAMS / "on_gpu", on_host, on_device,
                             env={"GPU_DRIVER": str(DRIVER), **env}, status=status, timeout=60)

    def test_a_program_without_a_runtime_is_served_though_its_mpi_loads_one(self):
        done = self.calls(3000, 0, LD_PRELOAD=AWARE, MPI_LOADS_DRIVER="1")
        self.assertEqual((summary_of(done), lines_of(done)), ({OWN: 3000}, []))

    def test_all_stand_aside_for_one_rank_that_starts_with_a_runtime(self):
        program = PROGRAMS / "on_gpu", 5, 0
        job = *mpirun(1), *program, ":", *context(1), "sh", "-c", f'LD_PRELOAD=$LD_PRELOAD:{DRIVER} "$@"', "-", *program
        self.assert_one_line(self.with_selector(*job), "the program has loaded libcuda")
        self.assertEqual(summary_of(self.site.run("run", "--summary", "--host-buffers", "--", *job)), {OWN: 5})

    def test_one_rank_that_loads_it_late_takes_the_path_of_the_others(self):
        self.assertEqual(summary_of(self.calls(5, 5)), {OWN: 10})
        self.assertNotEqual(self.calls(5, 5, "--host-buffers", status=None).returncode, 0, "the stand-in must fault")

    def test_a_communicator_with_device_buffers_is_soon_left_to_the_mpi(self):
        done = self.calls(1500, 1500, LD_PRELOAD=AWARE, MPI_LOADS_DRIVER="1")
        self.assertEqual(summary_of(done), {OWN: 2048, DEFAULT: 952})

    def test_each_algorithm_is_right_with_any_buffers_on_the_device(self):
        for seed, nodes in enumerate([{}, {"PRETEND_NODES": "2"}]):
            done = run(*mpirun(3), PROGRAMS / "own_algorithms", seed, 4, 3,
                       env={"GPU_DRIVER": str(DRIVER), "LD_PRELOAD": AWARE, **nodes})
            self.assertEqual(done.stdout, "done with 3 ranks\n")
