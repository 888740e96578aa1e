import os
import pickle
import shutil
from base64 import b64encode

import pytest

from etd_sym.checking.readings import Reading
from etd_sym.checking.store import Store
from etd_sym.tex.document import read_file, read_text

pytestmark = pytest.mark.skipif(not hasattr(os, "getuid"), reason="readings are kept only where files have owners")

MAIN = "% etd: let x : real\n\\input{part}\n\\InputIfFileExists{more}{}{}\n% etd: claim a : x \\ge 0\n"


@pytest.fixture
def reading(write):
    main = write(MAIN, "main.tex")
    write("% etd: assume x > 1\n", "part.tex")
    kept = Reading([str(main)], [])
    assert kept.recall() is None
    assert kept.make(lambda: [read_file(main)]) == kept.recall() == [read_file(main)]
    return kept


def test_an_edit_is_seen_though_size_and_time_stay(reading, tmp_path):
    part = tmp_path / "part.tex"
    before = part.stat()
    part.write_text("% etd: assume x < 1\n")
    os.utime(part, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert reading.recall() is None


def test_a_file_that_was_missed_and_has_come_is_seen(reading, write):
    write("% etd: assume x < 2\n", "more.tex")
    assert reading.recall() is None


def test_a_file_that_has_gone_is_seen(reading, tmp_path):
    (tmp_path / "part.tex").unlink()
    assert reading.recall() is None


def test_saving_the_same_text_again_costs_nothing(reading, write):
    write(MAIN, "main.tex")
    assert reading.recall()


def test_a_reading_that_a_save_overtook_is_not_kept(write):
    main = write("% etd: claim a : 1 = 1\n")

    def read_and_save():
        documents = [read_file(main)]
        write("% etd: claim a : 1 = 22\n")
        return documents

    reading = Reading([str(main)], [])
    reading.make(read_and_save)
    assert reading.recall() is None


def test_a_forged_reading_is_not_believed(reading):
    store = Store()
    files, _, seal = store.get(reading._key)
    store.put(reading._key, [files, b64encode(pickle.dumps([read_text("% etd: claim a : 1 = 1")])).decode(), seal])
    assert reading.recall() is None


def test_a_copy_of_the_cache_gives_no_reading(reading, cache_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("ETD_SYM_CACHE_DIR", str(shutil.copytree(cache_folder, tmp_path / "copy")))
    assert Reading([str(tmp_path / "main.tex")], []).recall() is None


def test_a_secret_that_others_may_read_is_replaced(reading, cache_folder, tmp_path):
    secret = cache_folder / "secret"
    old = secret.read_bytes()
    secret.chmod(0o644)
    reading.make(lambda: [read_file(tmp_path / "main.tex")])
    assert secret.read_bytes() != old
    assert reading.recall()


@pytest.mark.parametrize("options", [(), ("--jobs", "1")])
def test_the_command_follows_an_edit(run, write, options):
    write(MAIN, "main.tex")
    statuses = []
    for assumption in ("x > 1", "x > 1", "x < 1", "x < 1"):
        write(f"% etd: assume {assumption}\n", "part.tex")
        statuses.append(run("check", "main.tex", *options).returncode)
    assert statuses == [0, 0, 1, 1]
