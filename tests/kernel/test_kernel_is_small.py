import ast
import sys
from pathlib import Path

import etd_sym.kernel

SOURCES = [path.read_text() for path in Path(etd_sym.kernel.__file__).parent.glob("*.py")]
NODES = [node for source in SOURCES for node in ast.walk(ast.parse(source))]


def test_it_imports_only_the_standard_library_and_terms():
    modules = [alias.name for node in NODES if isinstance(node, ast.Import) for alias in node.names]
    modules += [f"{node.module}.{a.name}" for node in NODES if isinstance(node, ast.ImportFrom) for a in node.names]
    ours = ("etd_sym.kernel.", "etd_sym.terms")
    assert [m for m in modules if m.split(".")[0] not in sys.stdlib_module_names and not m.startswith(ours)] == []


def test_it_has_no_assert_and_no_global_statement():
    assert not any(isinstance(node, ast.Assert | ast.Global) for node in NODES)


def test_it_can_be_read_in_an_hour():
    assert sum(bool(line.strip()) for source in SOURCES for line in source.splitlines()) < 1260
