"""Runs colltune on the virtual cluster of tests/virtual, and holds its tunings against the truth."""
import collections
import json

from harness import BUILD, Site, run

VIRTUAL = BUILD / "tests/virtual-colltune"
TRUTH = BUILD / "tests/virtual-truth"


class VirtualSite(Site):
    """The settings are those of tests/virtual/machine.h."""

    def __init__(self, directory, **machine):
        super().__init__(directory)
        self.machine = machine

    def settings(self, **more):
        return [f"{name}={value}" for name, value in {**self.machine, **more}.items()]

    def launch(self, command, *words, status=0, **settings):
        return run(VIRTUAL, command, "--dir", self.dir, "--json", *words, "--", "virtual", *self.settings(**settings),
                   status=status, timeout=1800)

    def calibrate(self, *words, **settings):
        return json.loads(self.launch("calibrate", *words, **settings).stdout)

    def favourites(self):
        """For each collective and target, the algorithm with the most rules, as the setting `changed` takes it."""
        table = json.loads((self.dir / "table.json").read_text())
        found = []
        for collective, ruleset in [*table["library"].items(), *table["selector"].items()]:
            uses = collections.Counter(rule["algorithm"] for block in ruleset["blocks"] for rule in block["rules"])
            del uses["default"]
            found += [f"{collective}:{name}" for name, _ in uses.most_common(1)]
        return found

    def truth(self, max_bytes):
        """A row for each target and kind of layout."""
        return [json.loads(line) for line in run(TRUTH, self.dir, max_bytes, *self.settings()).stdout.splitlines()]


def total(rows, key, **where):
    return sum(row[key] for row in rows if where.items() <= row.items())
