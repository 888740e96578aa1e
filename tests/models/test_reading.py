import json
from fractions import Fraction

import numpy as np
import pytest

from etd_sym.emphatic.models import reading
from etd_sym.emphatic.models.model import Model
from etd_sym.errors import InputError

TOML = 'gamma = 0.9\nlambda = "1/2"\nP_pi = [[0.1, 0.9], [0, 1]]\nd_mu = [0.3, 0.7]\n'
JSON = '{"gamma": 0.9,\n"lambda": "1/2",\n"P_pi": [[0.1, 0.9], [0, 1]],\n"d_mu": [0.3, 0.7]}\n'


def load(folder, name, content):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Model.load(path)


@pytest.mark.parametrize(("name", "text"), [("model.toml", TOML), ("MODEL.JSON", JSON)])
@pytest.mark.parametrize(
    "saved",
    [str, str.upper, str.lower, lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n\r\n")],
)
def test_files_as_people_save_them(tmp_path, name, text, saved):
    model = load(tmp_path, name, saved(text))
    assert (model.gamma, model.lam) == (Fraction(9, 10), Fraction(1, 2))
    assert model.P_pi.tolist() == [[Fraction(1, 10), Fraction(9, 10)], [0, 1]]
    assert model._mdp is None


def test_british_spelling(tmp_path):
    text = reading.BUILT_IN["theta-2theta"].read_text().replace("behavior", "behaviour")
    assert load(tmp_path, "model.toml", text).d_mu.tolist() == [0.5, 0.5]


def test_floats_written_out_by_a_program_are_read_as_floats(tmp_path):
    model = load(tmp_path, "model.json", json.dumps({"gamma": 0.9, "P_pi": [[1 / 3] * 3] * 3, "d_mu": [1 / 3] * 3}))
    assert model.kind == "float"
    assert 'write "1/3"' in model.notes[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.toml", TOML.replace("gamma", "gama"), 'unknown key "gama": did you mean "gamma"'),
        ("m.toml", TOML + "title = 1", 'unknown key "title": the keys are gamma, lambda, '),
        ("m.toml", TOML + "Gamma = 0.5", "gamma is given twice"),
        ("m.toml", TOML + "R_pi = [1/3, 0]", "not valid TOML: .*line 5.* needs quotes"),
        ("m.toml", TOML + "R_pi = [0, nan]", "R_pi, state 2: NaN is not a finite number"),
        ("m.toml", TOML + "R_pi = [0, 2020-01-01]", "R_pi, state 2: expected a number"),
        ("m.toml", TOML + "R_pi = [0, 1e999999999]", "R_pi, state 2: .* exponent"),
        ("m.toml", TOML + "[parameters]\nq = 1", 'parameters: cannot set "q"'),
        ("m.toml", TOML + "[parameters]\nR_pi = [0, 0]", "belongs above"),
        ("m.toml", TOML + 'R_pi = [0, "q"]\n[parameters]\nq = "r"', "parameters: q must be a number"),
        ("m.toml", TOML + "parameters = 1", "parameters: expected names"),
        ("m.toml", TOML.replace("= ", "=\u00a0"), "no-break space"),
        ("m.toml", "", "gamma is missing"),
        ("m.toml", TOML.encode("utf-16"), "not UTF-8"),
        ("m.json", JSON.replace("lambda", "gamma"), "gamma is given twice"),
        ("m.json", JSON.replace("0.3", "Infinity"), "d_mu, state 1: Infinity is not a finite number"),
        ("m.json", JSON.replace("0.3", "null"), "d_mu, state 1: expected a number, found nothing"),
        ("m.json", JSON[:-5], "not valid JSON"),
        ("m.json", "[]", "expected an object"),
        pytest.param("m.json", "[" * 100_000, "nested too deeply", id="deep"),
        pytest.param("m.json", "1" * 5000, "too long", id="long"),
        ("m.yaml", TOML, "must end in .toml or .json"),
    ],
)
def test_bad_files(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        load(tmp_path, name, content)


def test_a_huge_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match="from arrays"):
        load(tmp_path, "model.toml", TOML)


def test_an_unknown_name_lists_the_built_in_ones():
    with pytest.raises(InputError, match="no such file, and the built-in models are baird, collision, five-state, kol"):
        Model.load("barid")


def test_baird():
    model = Model.load("Baird")
    assert model.d_mu.tolist() == [Fraction(1, 7)] * 7
    assert model.P_pi.tolist() == [[0] * 6 + [1]] * 7
    assert model.features.shape == (7, 8)
    assert np.linalg.matrix_rank(model.features.astype(float)) == 7


@pytest.mark.parametrize("values", [{}, {"gamma": 0.5}])
def test_kolter_has_the_same_values_at_every_discount(values):
    model = Model.load("kolter", **values)
    V = np.array([1, Fraction(21, 20)])
    assert (model.R_pi + model.gamma * model.P_pi @ V).tolist() == V.tolist()
    assert model.d_mu.tolist() == [Fraction(7, 10), Fraction(3, 10)]
    assert model.features.tolist() == [[1], [Fraction(1051, 1000)]]
