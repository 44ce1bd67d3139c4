"""Made-up output of the OSU Micro-Benchmarks and the Intel MPI Benchmarks, laid out as they print it."""
from harness import SOURCE, Case, Site

LOGS = SOURCE / "tests/data/logs"
MPI = ("--mpi", "openmpi-4.1.6")
LAYOUT = ("--nodes", 2, "--ppn", 4)
RULE = "#" + "-" * 64 + "\n"


def osu_rows(times):
    return "".join(f"{size:<10}{time:18.2f}\n" for size, time in times.items())


def osu(times, name="Allreduce ", datatype="MPI_INT", kind="MPI"):
    return (f"\n# OSU {kind} {name}Latency Test v7.4\n" + (f"# Datatype: {datatype}.\n" if datatype else "")
            + "# Size       Avg Latency(us)\n" + osu_rows(times))


def imb(name, comments, rows, columns="#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]"):
    lines = ["".join(f"{cell:13.2f}" if isinstance(cell, float) else f"{cell:>13}" for cell in row) + "\n"
             for row in [columns.split(), *rows]]
    return f"\n{RULE}# Benchmarking {name} \n" + "".join(f"# {line}\n" for line in comments) + RULE + "".join(lines)


class Importing(Case):
    def start_afresh(self):
        self.site = Site(self.site.dir.with_name(self.site.dir.name + "+"))

    def add(self, log, *words, layout=LAYOUT, status=0):
        """Imports a text, or a file of tests/data/logs, and returns the notes."""
        source = ("-", log) if "\n" in log or "\r" in log else (LOGS / log, None)
        return self.site.run("import", *MPI, *layout, *words, source[0], text=source[1], status=status).stderr

    def stored(self, *columns):
        """Those columns of each timing, and its microseconds."""
        return [(*(int(row[name]) if row[name].isdigit() else row[name] for name in columns), float(row["time_us"]))
                for row in self.site.export()]

    def read(self, log, *columns, words=(), **how):
        self.start_afresh()
        self.notes = self.add(log, *words, **how)
        return self.stored(*columns)
