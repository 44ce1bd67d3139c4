"""The source's folders depend on each other in one direction only."""
import collections
import graphlib
import re
import unittest

from harness import SOURCE


class Folders(unittest.TestCase):
    def test_no_folders_include_each_other_in_a_circle(self):
        uses = collections.defaultdict(set)
        for top in "src", "probes", "models", "db", "tuner":
            for path in (SOURCE / top).rglob("*.[ch]"):
                folder = str(path.parent.relative_to(SOURCE))
                uses[folder] |= set(re.findall(r'^#include "(.*)/', path.read_text(), re.M)) - {folder}
        self.assertEqual(next(graphlib.TopologicalSorter(uses).static_order()), "src/core")
