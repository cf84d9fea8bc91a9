import pytest
import soundfile

from ..support import COMMANDS, RATE, scene

ARPA = r"""
\data\
ngram 1=12
ngram 2=5
ngram 3=1

\1-grams:
-99 <s> -0.5
-1.0 </s>
-1.1 turn -0.3
-1.1 switch
-1.2 on -0.2
-1.2 off
-0.7 the -0.4
-1.3 kitchen
-1.3 bedroom
-1.4 light -0.1
-1.4 lights
-1.5 computer

\2-grams:
-0.2 <s> turn
-0.3 turn on -0.25
-2.5 on the
-0.4 the kitchen
-0.1 light </s>

\3-grams:
-0.1 turn on the

\end\
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "home.yaml").write_text(COMMANDS)
    (tmp_path / "home.arpa").write_text(ARPA)
    (tmp_path / "said.trn").write_text("turn on the kitchen light (on)\nswitch off the bedroom lights (off)\n")
    for name in ("on", "off"):
        soundfile.write(tmp_path / f"{name}.wav", scene(0.5, f"light_{name}", 0.5), RATE)
    return tmp_path
