import pytest

from etd_sym.tex.document import read_text


@pytest.fixture(scope="session")
def step_of():
    """Reads the last step of a claim, under directives that are separated by semicolons."""

    def read(directives, claim="1 = 1"):
        lines = [*directives.split(";"), f"claim it : {claim}"]
        document = read_text("".join(f"% etd: {line.strip()}\n" for line in lines))
        assert not document.errors
        return document.claims[-1].steps[-1]

    return read
