"""Circles among single modules. The floors, which are about packages, are kept by `lint-imports`."""

import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

SETTINGS = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text(encoding="utf-8"))
DISPLAY_HOOKS = SETTINGS["tool"]["importlinter"]["contracts"][0]["ignored_imports"]
RECURSIVE_DESCENT = "etd_sym.tex.parser.* -> etd_sym.tex.parser.expressions"


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions count, and so do those for type checking."""
    graph = grimp.build_graph("etd_sym", cache_dir=None)
    for allowed in (*DISPLAY_HOOKS, RECURSIVE_DESCENT):
        for found in graph.find_matching_direct_imports(allowed):
            graph.remove_import(**found)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    TopologicalSorter(imports).prepare()  # its CycleError names the circle
