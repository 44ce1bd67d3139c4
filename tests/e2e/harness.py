"""What the end-to-end tests and the benchmarks share: the programs, and ways to run them."""
import atexit
import contextlib
import csv
import io
import json
import os
import pathlib
import re
import shutil
import sqlite3
import subprocess
import tempfile
import unittest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("COLLTUNE_BUILD", SOURCE / "build")).resolve()
THOROUGH = "THOROUGH" in os.environ
# Open MPI's point-to-point layer: ob1 or ucx. netlab reads the same variable.
PML = os.environ.get("TEST_PML", "ob1")
COLLTUNE = BUILD / "bin/colltune"
PROBE = BUILD / "libexec/colltune/colltune-probe"
# LD_PRELOAD cannot name a path with a space, which the build's may have.
ALIAS = pathlib.Path(tempfile.mkdtemp(prefix="colltune-")) / "build"
ALIAS.symlink_to(BUILD)
atexit.register(shutil.rmtree, ALIAS.parent)
PROGRAMS = ALIAS / "tests"
NETLAB = SOURCE / "tests/testbed/netlab"
CACHE = (BUILD / "CMakeCache.txt").read_text()
SANITIZED = "COLLTUNE_SANITIZE:BOOL=ON" in CACHE
FAMILY, MPIRUN = re.search("^COLLTUNE_MPI:INTERNAL=(.*);(.*)", CACHE, re.M).groups()
MPICH = FAMILY == "mpich"
BIN = pathlib.Path(MPIRUN).parent
# The MPI itself, of those that share MPICH's header.
KIN = FAMILY
if (BIN / "impi_info").exists():
    KIN = "intelmpi"
elif MPICH and (BIN / "mpichversion").exists():
    KIN = subprocess.check_output([BIN / "mpichversion"], text=True).split()[0].lower()
ASSUME_ALL = ("--assume", "commutative-ops,matching-types,same-types,full-arguments")
# Untuned, MPICH corrupts a reduce_scatter whose operation does not commute and whose type has gaps.
AWKWARD = (PROGRAMS / "awkward", *(["ordered,in-place,ignored,any-count,types,pairs"] if MPICH else []))
HEADER = "mpi,collective,algorithm,nodes,ppn,bytes,time_us,segment,fanout"

os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
                  OMPI_MCA_pml=PML, OMPI_MCA_btl="self,vader", OMPI_CC="cc", OMPI_FC="gfortran", MPICH_CC="cc",
                  MPICH_FC="gfortran", TEST_SCRIPT=str(os.getpid()),
                  PATH=f"{os.path.dirname(MPIRUN)}:{os.environ['PATH']}")
if PML == "ucx":
    # Without these, it stands aside on a machine with no InfiniBand.
    os.environ.update(OMPI_MCA_pml_ucx_tls="any", OMPI_MCA_pml_ucx_devices="any")
if MPICH:
    os.environ.update(LD_PRELOAD=str(PROGRAMS / "libucx_shim.so"), UCX_TLS="self,sm")
if KIN == "intelmpi":
    # Its ranks would spin while they wait, and the tests have more ranks than cores.
    os.environ.update(I_MPI_FABRICS="shm", I_MPI_THREAD_YIELD="2", I_MPI_SPIN_COUNT="1")
INTEL_ON_NETLAB = {"I_MPI_FABRICS": "shm:ofi", "FI_PROVIDER": "tcp", "FI_PROVIDER_PATH": str(BIN.parent / "lib"),
                   "I_MPI_PIN": "0", "I_MPI_HYDRA_BOOTSTRAP": "rsh",
                   "I_MPI_HYDRA_BOOTSTRAP_EXEC": os.environ.get("OMPI_MCA_plm_rsh_agent", "")}


def context(ranks, *options):
    """The part of a launch that is about one program. Options are spelt as for Open MPI.

    The MPIs leak, and a preloaded library comes before the sanitizer's own."""
    words = ["-np", str(ranks), "-x", "ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0", *map(str, options)]
    while MPICH and "-x" in words:
        at = words.index("-x")
        words[at:at + 2] = ["-env", *words[at + 1].split("=", 1)]
    return words


def mpirun(ranks, *options):
    return [MPIRUN, *([] if MPICH else ["--oversubscribe"]), *context(ranks, *options)]


def run(*words, status=0, text=None, timeout=180, env=None, **more):
    """Runs a command, and fails with its messages unless it exits with `status`."""
    done = subprocess.run([str(word) for word in words], input=text or "", capture_output=True,
                          text=True, errors="replace", timeout=timeout,
                          env={**os.environ, **(env or {})}, **more)
    if status is not None and done.returncode != status:
        raise AssertionError(f"{words} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done


HAS_HOSTS = bool(shutil.which("tc")) and run(NETLAB, "-n", "1", "--", "true", status=None).returncode == 0


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


class Site:
    """One colltune directory."""

    def __init__(self, directory):
        self.dir = pathlib.Path(directory)

    def run(self, command, *words, **how):
        return run(COLLTUNE, command, "--dir", self.dir, *words, **how)

    def json(self, command, *words, **how):
        return json.loads(self.run(command, "--json", *words, **how).stdout)

    def forget_timings(self):
        """The store keeps what it knows of the MPI."""
        with contextlib.closing(sqlite3.connect(self.dir / "colltune.db")) as store:
            for table in "measurements", "scope", "links", "proofs", "claims", "file_checks", "campaigns":
                store.executescript(f"DELETE FROM {table}")

    def export(self):
        return rows_of(self.run("export").stdout)

    def select(self, calls, *words):
        lines = [("collective", "nodes", "ppn", "bytes"), *calls]
        text = "".join(",".join(map(str, line)) + "\n" for line in lines)
        return rows_of(self.run("select", *words, text=text).stdout)

    def choice(self, *call):
        return self.select([call])[0]["algorithm"]

    def blocks(self, collective):
        table = json.loads((self.dir / "table.json").read_text())
        return table["library"].get(collective, {"blocks": []})["blocks"]

    def outputs(self):
        names = (f"{KIN}.json", f"{KIN}-ch4.json", f"{KIN}.conf") if MPICH else ("openmpi.rules", "openmpi.conf")
        return {name: (self.dir / name).read_bytes() for name in ("table.json", *names)}


class Case(unittest.TestCase):
    """Each test gets a scratch folder, with a space in its path, and a site inside it."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="colltune test ")
        self.addCleanup(scratch.cleanup)
        self.scratch = pathlib.Path(scratch.name)
        self.site = Site(self.scratch / "out")

    def write(self, name, text):
        path = self.scratch / name
        path.write_bytes(text.encode())
        return path

    def rig(self, rows, *tune, site=None):
        """Tunes from made-up timings: (collective, algorithm, nodes, ppn, bytes, us, ...)."""
        site = site or self.site
        lines = [",".join(map(str, (installed_mpi(), *row))) for row in rows]
        site.run("import", self.write("rigged.csv", "\n".join([HEADER, *lines])))
        return site.run("tune", *tune)


def installed_mpi(cache=[]):
    if not cache:
        said = run(BIN / "mpichversion" if KIN == "mvapich" else MPIRUN, "--version").stdout
        cache.append(KIN + "-" + re.search(r"\d+\.\d[\d.]*", said).group())
    return cache[0]


def algorithms_run(launcher, *calls):
    """The algorithms that Open MPI enters for each (collective, ranks, bytes)."""
    requests = [":".join(map(str, call)) for call in calls]
    out = run(*launcher, "-x", f"LD_PRELOAD={PROGRAMS}/libtracer.so", PROGRAMS / "caller",
              *requests).stdout
    return [part.split("end\n")[0].split()[1::2] for part in out.split("begin\n")[1:]]


def probes_running():
    """The probes that are alive and that this script, not one beside it, has started."""
    def is_own(pid):
        try:
            return f"TEST_SCRIPT={os.getpid()}\0".encode() in pathlib.Path(f"/proc/{pid}/environ").read_bytes()
        except OSError:
            return False
    return list(filter(is_own, run("pgrep", "-f", f"^{re.escape(str(BUILD))}/.*colltune-probe ",
                                   status=None).stdout.split()))
