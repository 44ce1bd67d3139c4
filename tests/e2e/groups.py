"""Prints the groups in which ctest runs one script's tests, as NAME:TEST TEST... on each line.

A class or a test that may be skipped is a group of its own, so that ctest can say that it was.
"""
from __future__ import annotations

import ast
import pathlib
import sys


def may_skip(node: ast.ClassDef | ast.FunctionDef) -> bool:
    asks = isinstance(node, ast.FunctionDef) and "skipTest" in ast.unparse(node)
    return asks or any("skip" in ast.unparse(decorator) for decorator in node.decorator_list)


def main(script: pathlib.Path) -> None:
    groups: dict[str, list[str]] = {}
    for case in ast.parse(script.read_text()).body:
        for test in case.body if isinstance(case, ast.ClassDef) else []:
            if isinstance(test, ast.FunctionDef) and test.name.startswith("test"):
                part = f".{test.name}" if may_skip(test) else f".{case.name}" if may_skip(case) else ""
                groups.setdefault(part, []).append(f"{script.stem}.{case.name}.{test.name}")
    for part, tests in groups.items():
        print(f"{script.stem}{part if len(groups) > 1 else ''}:{' '.join(tests)}")


main(pathlib.Path(sys.argv[1]))
