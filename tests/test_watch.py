import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from queue import Empty, Queue
from threading import Thread

import pytest

from etd_sym.cli import watch
from etd_sym.cli.running import Request

PATIENCE = 120
TRUE = "% etd: let x : real\n% etd: claim it : x^2 \\ge 0\n"
FALSE = TRUE.replace("0", "1")


class Watcher:
    def __init__(self, folder, *arguments):
        command = [sys.executable, "-m", "etd_sym", "check", "proof.tex", "--watch", "--json", *arguments]
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.lines = Queue()
        self._reader = Thread(target=lambda: list(map(self.lines.put, self.process.stdout)), daemon=True)
        self._reader.start()

    def next_run(self):
        return json.loads(self.lines.get(timeout=PATIENCE))

    def sees(self, *verdicts):
        """A save may be seen in two parts, so runs that say something else are passed over."""
        while [step["verdict"] for step in self.next_run()["steps"]] != list(verdicts):
            pass
        return True

    def stop(self):
        """Its pipes end only when no process is left that holds them."""
        self.process.send_signal(signal.SIGINT)
        self._reader.join(PATIENCE)
        with self.process:
            return self.process.stderr.read(), self.process.wait(PATIENCE)


@pytest.fixture
def start(tmp_path):
    started = []
    yield lambda *arguments: started.append(Watcher(tmp_path, *arguments)) or started[-1]
    for each in started:
        with suppress(ValueError):
            each.stop()


def test_it_follows_edits_renames_and_errors_until_ctrl_c(start, write):
    path = write(TRUE)
    watcher = start()
    assert watcher.sees("proved")
    write(FALSE)
    assert watcher.sees("refuted")
    write(TRUE, "draft").replace(path)
    assert watcher.sees("proved")
    path.unlink()
    assert watcher.sees()
    write(FALSE)
    assert watcher.sees("refuted")
    errors, status = watcher.stop()
    assert (status, "Traceback" in errors) == (130, False)


def test_an_input_may_appear_in_a_folder_that_was_missing(start, write, tmp_path):
    write("\\input{parts/one}\n")
    watcher = start()
    assert watcher.next_run()["errors"]
    (tmp_path / "parts").mkdir()
    write(TRUE, "parts/one.tex")
    assert watcher.sees("proved")
    write(FALSE, "parts/one.tex")
    assert watcher.sees("refuted")


def test_neither_its_own_files_nor_others_start_a_run(start, write):
    write("\\IfFileExists{out.json}{}{}\n" + TRUE)
    watcher = start("--save-certificates", "out.json")
    assert watcher.sees("proved")
    write(FALSE, "other.tex")
    with pytest.raises(Empty):
        watcher.lines.get(timeout=4)


def test_ctrl_c_during_a_check_ends_it_too(start, write):
    write(TRUE)
    watcher = start("--no-cache", "--jobs", "2")
    assert watcher.sees("proved")
    write("% etd: use etd\n" + "".join(f"% etd: claim c{n} : \\|f\\|_1^{{{n}}} \\ge 1\n" for n in range(30, 60)))
    with pytest.raises(Empty):
        watcher.lines.get(timeout=4)
    errors, status = watcher.stop()
    assert (status, "Traceback" in errors) == (130, False)


def test_a_change_during_a_check_leads_to_another(write, monkeypatch):
    used, seen = write("% etd: let y : real\n", "used.tex"), []

    def check_apart(_):
        seen.append(used.read_text())
        if len(seen) == 2:
            raise KeyboardInterrupt
        used.write_text("% etd: let y, z : real\n")

    monkeypatch.setattr(watch, "_check_apart", check_apart)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    with pytest.raises(SystemExit, match="130"):
        watch.keep_checking(Request([write("% etd: use used\n" + TRUE)]))
    assert seen[0] != seen[1]


def test_it_ends_when_nobody_reads_its_output(write):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "etd_sym", "check", write(TRUE), "--watch"]
    done = subprocess.run(command, stdout=writing, timeout=PATIENCE, check=False)
    os.close(writing)
    assert done.returncode == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--formula", "1 = 1"], "needs a file"),
        (["proof.tex", "--require", "fine"], "not a verdict"),
        (["proof.tex", "--jobs", "0"], "jobs"),
    ],
)
def test_what_no_edit_can_mend_is_refused(run, arguments, cause):
    done = run("check", "--watch", *arguments)
    assert (done.returncode, cause in done.stderr) == (2, True)
