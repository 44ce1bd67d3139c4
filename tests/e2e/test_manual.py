"""Runs the commands of the README and the manual, on two ranks and with stand-ins for their files."""
import pathlib
import re
import shutil
import socket
import tempfile
import unittest

from dashboard import HAS_SERVER, make_certificate
from harness import ALIAS, COLLTUNE, MPIRUN, PROGRAMS, SANITIZED, SOURCE, Case, installed_mpi, run
from test_installing import MODULES

PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
WALKTHROUGH = SOURCE / "docs/walkthrough.md"

# Other tests run these, or they fetch something, or they are benchmarks.
ELSEWHERE = re.compile(r"\./bootstrap|cmake |spack |npm |sbatch |tests/|build/tests/|export PATH")

PRELUDE = """
set -eo pipefail
trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
colltune() {
    case $1 in
    calibrate) "$COLLTUNE" calibrate --budget 4s --collectives bcast --max-bytes 1K "${@:2}" ;;
    install | uninstall) "$COLLTUNE" "$@" --yes --dir out ;;
    check) "$COLLTUNE" "$@" 2>&1 | grep hazard: || [[ ${PIPESTATUS[*]} == "1 0" ]] ;;
    serve)
        kill $(jobs -p) 2>/dev/null && wait || true
        rm -f link && mkfifo link
        "$COLLTUNE" "$@" --port "$PORT" >link &
        exec 9<link && read -r -u 9 _
        ;;
    *) "$COLLTUNE" "$@" ;;
    esac
}
curl() { command curl --fail --silent --noproxy '*' "$@"; }
"""

# test_slurm.py and test_modules.py use a real Slurm. Here a job is two ranks, and only the first one measures.
WITHOUT_SLURM = f"""
set -eo pipefail
. {MODULES}
salloc() {{ :; }}
srun() {{ mpirun -np 2 "${{@:4}}"; }}
sbatch() {{
    local once=--dry-run
    [[ -d part0 ]] || once=
    bash "${{@:5}}" --budget 2s --collectives bcast --max-bytes 64 $once -- mpirun -np 2 >"${{4#--output=}}"
}}
colltune() {{
    case $1 in
    install | uninstall) command colltune "$@" --yes --dir "$RIGGED" ;;
    # Noise may overturn a rule, or leave no time to try one.
    verify) command colltune "$@" --budget 1s -- mpirun -np 2 2>log || grep -E 'slower|no rule could' log ;;
    *) command colltune "$@" ;;
    esac
}}
"""


def commands_of(page):
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", page.read_text(), re.M | re.S):
        for line in block.replace("\\\n", " ").splitlines():
            if kind == "sh" or line.startswith("$ "):
                yield line.removeprefix("$ ")


def rig_verified_barrier(case, nodes, ppn):
    """A real calibration may find nothing to install."""
    times = {"default": 100, "tree": 10, "colltune.dissemination": 5}
    case.rig([("barrier", name, nodes, ppn, 0, time) for name, time in times.items()])
    table = case.site.dir / "table.json"
    table.write_text(re.sub(r'("verified":\s*)false', r"\1true", table.read_text()))


def anchors_of(page):
    """As GitHub makes them from the headings."""
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"^#+ (.*)", prose, re.M)}


@unittest.skipUnless(HAS_SERVER and shutil.which("smpirun") and shutil.which("curl"),
                     "needs the dashboard, SimGrid and curl")
class Manual(Case):
    def stand_ins(self, port):
        prefix = pathlib.Path(MPIRUN).parents[1]
        return [(r"-np \d+", "-np 2"), (r"\bsrun\b", "mpirun -np 2"), ("--budget 5m", ""), ("--max-bytes 4M", ""),
                ("--factors 1,1,1,8", "--factors 1,8"), ("--max-nodes 256", "--max-nodes 4"),
                ("/opt/modulefiles", "modulefiles"), ("/opt/openmpi-4.1.6", str(prefix)),
                ("--mpi openmpi-4.1.6", f"--mpi {installed_mpi()}"), ("/var/lib/colltune", "served"),
                ("0.0.0.0", "127.0.0.1"), ("https://dashboard.example.org", "http://127.0.0.1"), (":8470", f":{port}"),
                ("~/upload.token", "colltune-out/dashboard/upload.token"), ("PREFIX", str(ALIAS)),
                ("DIR", "colltune-out"), (r"\./program", f'"{PROGRAMS}/caller" bcast:2:64'),
                (r"\./solver", "./traced solver"), (r"^(colltune serve --dir .*)", r"\1; colltune serve")]

    def lay_out_files(self):
        shutil.copytree(SOURCE / "configs", self.scratch / "configs")
        (self.scratch / "etc").mkdir()
        for made, name in zip(make_certificate(self.scratch), ("chain.pem", "key.pem")):
            made.rename(self.scratch / name)
        self.write("site.rules", "1\n2\n1\n1\n2\n0 0 0 0\n4096 4 0 0\n")
        self.write("sweep.csv", f"mpi,collective,algorithm,nodes,ppn,bytes,time_us\n"
                                f"{installed_mpi()},allreduce,default,4,32,8,9\n")
        shutil.copy(SOURCE / "tests/data/logs/own-columns.csv", self.scratch / "own.csv")
        shutil.copy(SOURCE / "tests/data/logs/allreduce-forced.txt", self.scratch / "osu_allreduce_forced.txt")
        for name, title in ("latency", "Latency"), ("allreduce", "Allreduce Latency"):
            self.write(f"osu_{name}.txt", f"# OSU MPI {title} Test v5.6\n# Size  Avg Latency(us)\n8 1.5\n4096 4.5\n")
        rig_verified_barrier(self, 2, 1)
        run("smpicc", SOURCE / "tests/programs/traced.c", "-o", self.scratch / "traced")

    def test_every_command_succeeds(self):
        self.lay_out_files()
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        lines = [line for page in PAGES if page != WALKTHROUGH
                 for line in commands_of(page) if not ELSEWHERE.match(line)]
        self.assertGreater(len(lines), 30)
        for pattern, replacement in self.stand_ins(port):
            lines = [re.sub(pattern, replacement, line) for line in lines]
        run("bash", "-c", PRELUDE + "set -x\n" + "\n".join(lines), cwd=self.scratch,
            env={"COLLTUNE": str(COLLTUNE), "PORT": str(port), "HOME": str(self.scratch),
                 "OPAL_SYSCONFDIR": str(self.scratch / "etc"), "OMPI_MCA_rmaps_base_oversubscribe": "1",
                 "OMPI_MCA_osc": "pt2pt", "no_proxy": "127.0.0.1"})


@unittest.skipUnless(MODULES.exists() and not SANITIZED, "needs environment-modules and no sanitizer")
class Walkthrough(Case):
    QUOTED = ["With the selector", "The report is", "Where the average rank's time went", "Tuning could save at most",
              "Before, it took", "To create:", "The tuning's files are copied to",
              "colltune: installed, for those who load the module", "colltune: uninstalled"]

    def test_it_leads_to_a_tuned_job_and_back(self):
        rig_verified_barrier(self, 1, 2)
        shutil.copy(SOURCE / "configs/calibrate.sbatch", self.scratch)
        script = "\n".join(commands_of(WALKTHROUGH)).replace("mpirun pw.x", "mpirun -np 2 pw.x")
        script = script.replace("pw.x -in si.in", f'"{PROGRAMS}/caller" barrier:2:0 bcast:2:64')
        with tempfile.TemporaryDirectory() as modules:
            script = script.replace("/opt/modulefiles", modules)
            done = run("bash", "-c", f'PATH="$0:$PATH"{WITHOUT_SLURM}{script}\necho "preloaded: $LD_PRELOAD"',
                       COLLTUNE.parent, cwd=self.scratch,
                       env={"RIGGED": str(self.site.dir), "OMPI_MCA_rmaps_base_oversubscribe": "1"})
        for words in self.QUOTED:
            self.assertIn(words, WALKTHROUGH.read_text())
            self.assertIn(words, done.stdout + done.stderr)
        self.assertRegex(done.stderr, r"colltune: barrier +colltune.dissemination +1 call")
        self.assertNotIn("libcolltune", done.stdout.partition("preloaded: ")[2])


class Links(unittest.TestCase):
    def test_every_link_leads_to_a_file_and_a_heading(self):
        for page in [*PAGES, SOURCE / "CHANGELOG.md"]:
            for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
                target = page.parent / path if path else page
                with self.subTest(f"{page.name} links to {path}#{anchor}"):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors_of(target))
