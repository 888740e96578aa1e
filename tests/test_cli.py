import json

import pytest

PROOF = "% etd: let x : real\n% etd: check a\n\\[ x^2 \\ge 0 \\ge -x \\]\n\\[ 1 = 2 \\]\n"


def test_check_prints_located_plain_text(run, write):
    write(PROOF)
    done = run("check", "proof.tex")
    assert (done.returncode, done.stderr) == (1, "")
    assert "proof.tex:3:14: a.2 refuted" in done.stdout
    assert "x = -1" in done.stdout
    assert "Not checked: 1 displayed formula." in done.stdout
    assert "\x1b" not in done.stdout


def test_check_prints_one_json_object(run, write):
    output = json.loads(run("check", write(PROOF), "--json", "--all-routes").stdout)
    first, second = output["steps"]
    assert (first["id"], first["line"], first["read_as"], first["counterexample"]) == ("a.1", 3, r"x^2 \ge 0", None)
    assert set(first["routes"]) == {"certificate", "sympy", "fixed", "mpmath", "numpy"}
    assert second["counterexample"] == {"values": {"x": "-1"}, "lhs": "0", "rhs": "1"}
    assert output["errors"] == []


def test_an_error_is_located_and_the_other_claims_are_still_checked(run, write):
    done = run("check", write(PROOF + "% etd: claim b : y = 1\n"), "--json")
    output = json.loads(done.stdout)
    assert (done.returncode, len(output["steps"])) == (2, 2)
    assert [(error["line"], error["column"]) for error in output["errors"]] == [(5, 18)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "missing.tex"], "missing.tex"),
        (["verify", "--require", "fine"], "not a verdict"),
        (["derive", "nothing"], "nothing"),
        (["derive", "f", "--states", "0"], "states"),
        (["latex", "--standalone", "--macros"], "not both"),
    ],
)
def test_bad_input_gets_status_2_and_its_cause(run, arguments, cause):
    done = run(*arguments)
    assert done.returncode == 2
    assert cause in done.stdout + done.stderr
    assert "Traceback" not in done.stderr


def test_every_command_has_an_example_in_its_help():
    from typer.testing import CliRunner

    from etd_sym.cli import app

    for command in app.registered_commands:
        name = command.name or command.callback.__name__
        assert f"Example: etd-sym {name}" in CliRunner().invoke(app, [name, "--help"]).stdout


def test_one_formula_in_the_notation_of_the_paper(run):
    assert "formula.1 proved" in run("check", "--formula", r"$f \ge d_\mu$").stdout
    assert run("check", "--formula", r"f \le d_\mu").returncode == 1


def test_chosen_claims_only(run, write):
    path = write(PROOF + "% etd: claim b : x = x\n% etd: claim c : y = 1\n")
    done = run("check", path, "--only", "b", "--json")
    assert (done.returncode, [step["id"] for step in json.loads(done.stdout)["steps"]]) == (0, ["b.1"])
    assert "no claim is called 'd'" in run("check", path, "--only", "b,d").stderr


def test_a_part_of_the_paper_concludes_nothing_about_the_whole(run):
    done = run("verify", "--only", "eq9")
    assert (done.returncode, "eq9.2 proved" in done.stdout, "theorems stand" in done.stdout) == (0, True, False)


def test_ctrl_c_shows_what_is_known(write, monkeypatch):
    from typer.testing import CliRunner

    from etd_sym.checking import routes
    from etd_sym.cli import app

    def judge(claim, step, *arguments, honest=routes.judge):
        if step.id == "a.2":
            raise KeyboardInterrupt
        return honest(claim, step, *arguments)

    monkeypatch.setattr(routes, "judge", judge)
    done = CliRunner().invoke(app, ["check", str(write(PROOF)), "--no-cache"])
    assert (done.exit_code, "a.1 proved" in done.stdout) == (130, True)
    assert "after 1 of 2 steps" in done.stderr


def test_version(run):
    assert run("--version").stdout.startswith("etd-sym 0.")


def test_every_formula_is_checked(run):
    done = run("check", "--formula", "\\gamma % the discount\n < 0", "--formula", r"\gamma \ge 0", "--json")
    steps = [(step["id"], step["verdict"]) for step in json.loads(done.stdout)["steps"]]
    assert (done.returncode, steps) == (1, [("formula.1", "refuted"), ("formula-2.1", "proved")])
