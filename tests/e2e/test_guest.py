"""The selector and the profiler in jobs that were not made for them."""
import json
import os
import pathlib
import re
import shutil
import signal
import subprocess
import unittest
import unittest.mock

from harness import (ALIAS, BUILD, COLLTUNE, HAS_HOSTS, MPICH, MPIRUN, NETLAB, PML, PROGRAMS, SANITIZED, SOURCE,
                     installed_mpi, mpirun, run)
from selector import LIBRARY, SelectorCase, block, rule, summary_of

GUESTS = SOURCE / "tests/programs/guests"
TOOL = PROGRAMS / "libsite_tool.so"
PROFILER = ALIAS / "lib/libcolltune_profile.so"
OTHER = "openmpi" if MPICH else "mpich"
on_debians_mpis = unittest.skipUnless(MPIRUN.startswith("/usr/bin/"), "is the same for every version of an MPI")
TUNED = {("allreduce", "colltune.recursive_doubling"): 1, ("barrier", "default"): 1}


def lines_of(done):
    """What colltune said, apart from the summary."""
    return [line for line in done.stderr.splitlines() if line.startswith("colltune:") and not line.endswith(" calls")]


def preloading(*libraries):
    return {"LD_PRELOAD": ":".join(map(str, [*libraries, *os.environ.get("LD_PRELOAD", "").split()]))}


def with_ucx_in_sight(module, env):
    """The shim that MPICH needs here looks for UCX only among a process's global libraries."""
    ucx = re.findall(r"libucp\S* => (\S+)", run("ldd", module).stdout)
    return {**env, "LD_PRELOAD": ":".join([env.get("LD_PRELOAD", ""), *ucx]).strip(":")}


def mpi_library():
    return re.search(r"(libmpi(?:ch)?\.so\S*) => (\S+)", run("ldd", PROGRAMS / "caller").stdout).groups()


class GuestCase(SelectorCase):
    def setUp(self):
        super().setUp()
        self.table = self.write_table({"allreduce": [block(rule("colltune.recursive_doubling"))],
                                       "bcast": [block(rule("colltune.binomial"))]})
        # A sanitized colltune is started with other libraries preloaded, and the MPIs leak.
        patch = unittest.mock.patch.dict(os.environ, ASAN_OPTIONS="detect_leaks=0:verify_asan_link_order=0")
        if SANITIZED:
            patch.start()
            self.addCleanup(patch.stop)

    def compile(self, source, *flags, compiler=MPIRUN.replace("mpirun", "mpicc"), name="program"):
        libraries = pathlib.Path(shutil.which(compiler)).parents[1] / "lib"
        run(compiler, GUESTS / source, "-o", self.scratch / name, f"-Wl,-rpath,{libraries}", *flags)
        return self.scratch / name

    def compile_fortran(self, *flags):
        return self.compile("../collectives.F90", "-DWITH_MPIF_H", "-fallow-argument-mismatch", "-w", *flags,
                            compiler=MPIRUN.replace("mpirun", "mpifort"))

    def assert_tuned(self, done, *out):
        self.assertEqual((done.stdout.splitlines(), summary_of(done), lines_of(done)), (["sum 2", *out], TUNED, []))

    def assert_one_line(self, done, reason):
        self.assertEqual(len(lines_of(done)), 1, done.stderr)
        self.assertIn(reason, lines_of(done)[0])


@on_debians_mpis
@unittest.skipUnless(shutil.which(f"mpicc.{OTHER}") and not SANITIZED, "needs both MPIs")
class AnotherMpi(GuestCase):
    LAUNCHER = [f"mpirun.{OTHER}", *(["--oversubscribe"] if MPICH else []), "-np", 2]
    ENV = {"UCX_TLS": "self,sm", "LD_PRELOAD": str(PROGRAMS / "libucx_shim.so")}

    def compile(self, source, *flags):
        return super().compile(source, *flags, compiler=f"mpicc.{OTHER}")

    def test_its_program_runs_untuned_and_one_line_says_why(self):
        program = self.compile("plain.c")
        for library in LIBRARY, PROFILER:
            done = run(*self.LAUNCHER, program, timeout=60, env={
                **self.ENV, "LD_PRELOAD": f"{library}:{self.ENV['LD_PRELOAD']}", "COLLTUNE_TABLE": str(self.table)})
            self.assertEqual(done.stdout, "sum 2\n")
            self.assert_one_line(done, "the MPI that colltune was built with")

    def test_its_module_and_its_launcher_under_the_usual_name(self):
        (self.scratch / "mpirun").symlink_to(os.path.realpath(shutil.which(self.LAUNCHER[0])))
        (self.scratch / "hydra_pmi_proxy").symlink_to("/usr/bin/hydra_pmi_proxy")
        module = self.compile("plain.c", "-shared", "-fPIC")
        done = self.with_selector(self.scratch / "mpirun", *self.LAUNCHER[1:], PROGRAMS / "by_handle", module, "main",
                                  env=with_ucx_in_sight(module, self.ENV), timeout=60)
        self.assertEqual(done.stdout, "sum 2\n")
        self.assert_one_line(done, "the MPI that colltune was built with")


@on_debians_mpis
class OtherPrograms(GuestCase):
    @unittest.skipIf(SANITIZED, "the sanitizer brings libraries of its own")
    def test_a_program_without_mpi_gets_no_further_library(self):
        def libraries(**how):
            return set(re.findall(r"/\S+\.so\S*", run("cat", "/proc/self/maps", **how).stdout))
        added = libraries(env=preloading(PROFILER, LIBRARY)) - libraries()
        names = {os.path.basename(path).split(".")[0].split("-")[0] for path in added}
        self.assertEqual(names - {"libdl", "libpthread"}, {"libcolltune_mpi", "libcolltune_profile"})

    def test_run_says_when_the_selector_never_started(self):
        library = mpi_library()[1]
        for program in ["true"], [PROGRAMS / "by_handle", library, "MPI_Init", "MPI_Finalize"]:
            done = self.with_selector(*mpirun(2), *program, env=with_ucx_in_sight(library, os.environ))
            self.assert_one_line(done, "the selector never started")
        self.assertEqual(list(self.site.dir.iterdir()), [self.table])

    def test_run_may_be_what_the_launcher_starts(self):
        self.assert_tuned(run(*mpirun(2), COLLTUNE, "run", "--dir", self.site.dir, "--summary", "--",
                              self.compile("plain.c")))

    def test_run_ends_as_its_job_does_and_takes_the_job_with_it(self):
        self.with_selector("sh", "-c", "kill -USR1 $$", status=-signal.SIGUSR1)
        for number in signal.SIGTERM, signal.SIGKILL:
            with subprocess.Popen([COLLTUNE, "run", "--dir", self.site.dir, "--", "sh", "-c", "echo; exec sleep 60"],
                                  stdout=subprocess.PIPE) as colltune:
                colltune.stdout.readline()
                colltune.send_signal(number)
                colltune.communicate(timeout=30)
                self.assertEqual(colltune.returncode, -number)

    def test_a_module_that_keeps_its_mpi_to_itself_is_tuned(self):
        module = self.compile("plain.c", "-shared", "-fPIC")
        self.assert_tuned(self.with_selector(*mpirun(2), PROGRAMS / "by_handle", module, "main",
                                             env=with_ucx_in_sight(module, os.environ)))

    @unittest.skipUnless(shutil.which("gfortran") and not SANITIZED and not MPICH, "needs gfortran and Open MPI")
    def test_a_fortran_module_has_its_own_mpi_in_place(self):
        module = self.compile_fortran("-shared", "-fPIC")
        self.assert_served(self.with_selector(*mpirun(3), PROGRAMS / "by_handle", module, "main"), "allreduce")

    @unittest.skipIf(SANITIZED, "an outside program cannot link a sanitized library")
    def test_a_program_that_links_the_selector_is_tuned(self):
        program = self.compile("plain.c", f"-L{LIBRARY.parent}", f"-Wl,-rpath,{LIBRARY.parent}", "-lcolltune_mpi")
        self.assert_tuned(run(*mpirun(2), program, env={"COLLTUNE_TABLE": str(self.table), "COLLTUNE_SUMMARY": "1"}))

    def test_a_build_with_address_sanitizer_is_tuned(self):
        launcher = [*mpirun(2)[:1 if MPICH else 2], "-np", 2]
        self.assert_tuned(self.with_selector(*launcher, "env", "ASAN_OPTIONS=detect_leaks=0",
                                             self.compile("plain.c", "-fsanitize=address")))
        options = self.write("options.c", 'const char *__asan_default_options(void) { return "detect_leaks=0"; }\n')
        self.assert_tuned(self.with_selector(*launcher, self.compile("plain.c", "-fsanitize=address", options)))

    @unittest.skipIf(MPICH, "only Open MPI has these symbols")
    def test_an_mpi_without_fortran_will_do(self):
        name, path = mpi_library()
        with open(path, "rb") as library:
            (self.scratch / name).write_bytes(library.read().replace(b"mpi_fortran_", b"mpi_nothing_"))
        for file in [*BUILD.glob("lib/**/*.so"), BUILD / "libexec/colltune/colltune-probe"]:
            linked = run("ldd", "-r", file, env={"LD_LIBRARY_PATH": f"{self.scratch}:{os.path.dirname(path)}"})
            self.assertNotIn("mpi_fortran_", linked.stdout + linked.stderr)


class FaultTolerance(GuestCase):
    @unittest.skipUnless(re.match("openmpi-[5-9]", installed_mpi()) and PML == "ob1", "needs ULFM, which ucx lacks")
    def test_a_revoked_communicator_ends_a_waiting_call(self):
        done = self.with_selector(*mpirun(2, "--with-ft", "ulfm"), self.compile("revoke.c"), timeout=30)
        self.assertEqual(done.stdout, "rank 1: revoked\n")
        self.assert_one_line(done, "fault tolerance")

    @unittest.skipUnless(MPICH, "this is MPICH's switch")
    def test_it_stands_aside_for_mpichs_fault_tolerance(self):
        self.assert_one_line(self.with_selector(*mpirun(2), PROGRAMS / "caller", "bcast:2:8",
                                                env={"MPIR_CVAR_ENABLE_FT": "1"}), "fault tolerance")


@on_debians_mpis
class Tools(GuestCase):
    """The tool sees what is left to the MPI. Neither it nor the selector sees a call to PMPI."""
    REPORT = "tool: 0 allreduces, 1 barriers, 0 Fortran barriers"

    def test_a_linked_tool(self):
        program = self.compile("plain.c", TOOL, f"-Wl,-rpath,{PROGRAMS}")
        self.assert_tuned(self.with_selector(*mpirun(2), program), self.REPORT)

    def test_a_preloaded_tool_with_the_selector_and_with_the_profiler(self):
        job = [*mpirun(2), self.compile("plain.c")]
        self.assert_tuned(self.with_selector(*job, env=preloading(TOOL)), self.REPORT)
        done = self.site.run("profile", "--json", "--", *job, env=preloading(TOOL))
        self.assertIn("tool: 1 allreduces, 1 barriers", done.stderr)
        self.assertEqual([row["count"] for row in json.loads(done.stdout)["collectives"]], [1, 1])

    @unittest.skipIf(not installed_mpi().startswith("openmpi-4") or " " in str(BUILD) or SANITIZED, "needs the agent")
    def test_a_tool_that_mpirun_preloads_with_and_without_a_script(self):
        job = ["-np", 2, "-x", f"LD_PRELOAD={TOOL}", self.compile("plain.c")]
        for launcher in ["mpirun"], ["sh", "-c", 'mpirun "$@"', "-"]:
            self.assert_tuned(self.with_selector(*launcher, *job), self.REPORT)

    def test_a_tool_inside_the_program_keeps_the_selector_out(self):
        done = self.with_selector(*mpirun(2), self.compile("plain.c", GUESTS / "site_tool.c"))
        self.assertIn("tool: 1 allreduces, 1 barriers", done.stdout)
        self.assert_one_line(done, "the selector never started")

    @unittest.skipUnless(shutil.which("gfortran") and not SANITIZED, "needs gfortran")
    def test_a_tool_gets_fortran_calls_as_such(self):
        program = self.compile_fortran()
        done = self.site.run("profile", "--json", "--selector", "--summary", "--", *mpirun(3), program,
                             env=preloading(TOOL))
        self.assertIn("tool: 0 allreduces, 0 barriers, 1 Fortran barriers", done.stderr)
        self.assert_served(done, "allreduce", "bcast")
        self.assertEqual({row["count"] for row in json.loads(done.stdout)["collectives"]}, {1})


@unittest.skipUnless(HAS_HOSTS and not MPICH and not SANITIZED, "needs Open MPI, root and iproute2")
class Launchers(GuestCase):
    def test_other_hosts_get_the_selector_beside_the_users_variables(self):
        agent = self.scratch.parent / f"ssh-{os.getpid()}"
        agent.write_text('#!/bin/sh\nhost=$1; shift\nunset LD_PRELOAD COLLTUNE_TABLE COLLTUNE_SUMMARY OWN\n'
                         'exec "$NETLAB_ENTER" "$host" sh -c "$*"\n')
        agent.chmod(0o755)
        self.addCleanup(agent.unlink)
        rank = self.write("rank.sh", f'test "$OWN" = 1 && exec "{self.compile("plain.c")}"\n')
        script = self.write("job.sh", '#!/bin/sh\nmpirun -np 2 "$@"\n')
        script.chmod(0o755)
        launches = [("OWN=1", [script, "-x", "OWN"]), ("OMPI_MCA_mca_base_env_list=OWN=1", ["mpirun", "-np", 2])]
        # Open MPI 4 cannot start colltune's agent from a path with a space.
        if " " not in str(BUILD):
            launches += [("OWN=1", [script, "--tune", self.write("tune", "-x OWN\n")]),
                         ("OWN=1", ["env", "OMPI_MCA_mca_base_env_list=OWN", script])]
        for setting, launcher in launches:
            self.assert_tuned(run(
                NETLAB, "-n", 2, "--", "env", f"OMPI_MCA_plm_rsh_agent={agent}", f"PRTE_MCA_plm_ssh_agent={agent}",
                setting, COLLTUNE, "run", "--dir", self.site.dir, "--summary", "--", *launcher, "sh", rank, timeout=60))

    @unittest.skipUnless(shutil.which("slurmctld"), "needs Slurm")
    @on_debians_mpis
    def test_srun_with_a_preload_and_a_table_already_set(self):
        done = run(NETLAB, "-n", 2, "--", SOURCE / "tests/testbed/slurmlab", "env", f"LD_PRELOAD={TOOL}",
                   "COLLTUNE_TABLE=/nowhere", COLLTUNE, "run", "--dir", self.site.dir, "--summary", "--",
                   "srun", "--mpi=pmix", "-N2", self.compile("plain.c"), cwd=self.scratch, timeout=90)
        self.assert_tuned(done, Tools.REPORT)


class Costs(GuestCase):
    """What makes a cost grow. tests/benchmarks/guest.py measures the costs."""

    def watch(self, kind, **how):
        done = self.with_selector(*mpirun(2), PROGRAMS / "watchful", kind, timeout=60, **how)
        self.assertNotEqual([name for _, name in summary_of(done) if name != "default"], [])

    def test_one_threads_backlog_is_not_in_anothers_way(self):
        self.watch("backlog")

    def test_communicators_share_scratch_memory(self):
        self.watch("scratch")

    def test_a_communicator_is_set_up_by_one_allgather_when_it_needs_it(self):
        self.watch("setup")

    @unittest.skipIf(MPICH, "coll_sync is Open MPI's")
    def test_a_root_is_held_back_where_the_mpi_would_do_so(self):
        self.watch("running-ahead", env={"OMPI_MCA_coll_sync_barrier_after": "10"})
