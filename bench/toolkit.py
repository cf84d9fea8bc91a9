"""The toolkit on language models, long recordings and HTK's models, each small and ten times as large."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import chdir
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import soundfile

from edge_asr.formats import htk
from edge_asr.model.frontend import RATE

from .interfaces import command_cost
from .recordings import Recordings, talk
from .targets import Targets

SCORE_SECONDS = 3
PHONES = [f"p{n}" for n in range(40)]
HTK = "--htk-models hmmdefs --htk-list tiedlist --dictionary dict"
# Each with what it is given, at the small size and at the large one.
COMMANDS = {
    "rescore --nbest 5 --arpa words.arpa lattices.txt": ("30 lattices, 50,000 bigrams", "300, 500,000"),
    "decode --words talk.arpa talk.wav": ("10 read sentences, a bigram model of them", "100"),
    "align talk.wav": ("10 read sentences", "100"),
    "score said.ctm heard.ctm": ("10,000 words in one recording", "100,000"),
    f"decode {HTK} --words wdnet frames.mfc": ("10 s, 100 words, 2,400 Gaussians across words", "1,000, 24,000"),
    f"align {HTK} frames.mfc --level states": ("the same, with its 22 words", "24,000 Gaussians"),
}


def _arpa(words: list[str], pairs: set[tuple[str, str]]) -> str:
    rows = ["\\data\\", f"ngram 1={len(words) + 2}", f"ngram 2={len(pairs)}", "\\1-grams:", "-99 <s>", "-2 </s>"]
    rows += [*(f"-3 {word} -0.5" for word in words), "\\2-grams:", *(f"-1 {a} {b}" for a, b in sorted(pairs))]
    return "\n".join([*rows, "\\end\\\n"])


def _transcripts(size: int, rng: np.random.Generator) -> Iterator[tuple[str, str]]:
    said = [f"w{n}" for n in rng.zipf(1.3, 10_000 * size) % 5000]
    ways = (([word], [], ["x"], [word, "y"])[rng.choice(4, p=[0.85, 0.04, 0.07, 0.04])] for word in said)
    for name, words in (("said", [[word] for word in said]), ("heard", list(ways))):
        yield f"{name}.ctm", "".join(f"a 1 {0.3 * n:.1f} 0.25 {one}\n" for n, way in enumerate(words) for one in way)


def _htk_system(size: int, rng: np.random.Generator) -> Iterator[tuple[str, str]]:
    """Random models of real ones' shape, and frames that follow some of their words."""
    means, models = rng.normal(size=(100 * size, 3, 1, 39)) + rng.normal(0, 0.3, (100 * size, 3, 8, 39)), []
    for name, states in enumerate(means):
        models.append(f'~h "m{name}" <BeginHMM> <NumStates> 5')
        for number, state in enumerate(states, 2):
            models.append(f"<State> {number} <NumMixes> 8")
            models += [
                f"<Mixture> {n} 0.125 <Mean> 39 {' '.join(f'{x:e}' for x in mean)} <Variance> 39{' 1.000000e+00' * 39}"
                for n, mean in enumerate(state, 1)
            ]
        models.append("<TransP> 5 0 1 0 0 0 0 .6 .4 0 0 0 0 .6 .4 0 0 0 0 .6 .4 0 0 0 0 0 <EndHMM>")
    yield "hmmdefs", "\n".join(models)
    sides = ["sil", *PHONES]
    tied = {f"{a}-{b}+{c}": rng.integers(1, len(means)) for a, b, c in product(sides, PHONES, sides)} | {"sil": 0}
    yield "tiedlist", "".join(f"{name} m{model}\n" for name, model in tied.items())
    words = [rng.choice(PHONES, 5).tolist() for _ in range(100 * size)]
    yield "dict", "S sil\n" + "".join(f"w{n} {' '.join(phones)}\n" for n, phones in enumerate(words))
    loop = "".join(f"I={n + 4} W=w{n}\nJ=0 S=1 E={n + 4}\nJ=0 S={n + 4} E=2\n" for n in range(len(words)))
    yield "wdnet", f"I=0 W=S\nI=1\nI=2\nI=3 W=S\nJ=0 S=0 E=1\nJ=0 S=2 E=1\nJ=0 S=2 E=3\n{loop}"
    yield "frames.txt", " ".join(f"w{n}" for n in range(22))
    said = ["sil", *(phone for phones in words[:22] for phone in phones), "sil"]
    passed = [0, *(tied[f"{a}-{b}+{c}"] for a, b, c in zip(said, said[1:], said[2:], strict=False)), 0]
    centres = means[:, :, 0][np.array(passed)].reshape(-1, 39).repeat(3, 0)
    frames = (centres + rng.normal(size=centres.shape)).astype(np.float32)
    Path("frames.mfc").write_bytes(htk.parameter_bytes(frames, htk.ParameterKind("USER", frozenset()), 0.01))


def _inputs(recordings: Path, size: int) -> Iterator[tuple[str, str]]:
    rng, orders = np.random.default_rng(0), Recordings(recordings).rows("orders")
    yield "orders.yaml", (recordings / "orders.yaml").read_text()
    yield "orders.txt", "".join(f"{recordings / row['file']}\n" for row in orders[: 30 * size])
    texts, clips = zip(*talk(recordings, 120 // size)[: 10 * size], strict=True)
    soundfile.write("talk.wav", np.concatenate(clips), RATE)
    yield "talk.txt", (text := "\n".join(texts))
    words = text.split()
    yield "talk.arpa", _arpa(sorted(set(words)), set(pairwise(words)))
    many = ["<unk>", *(f"w{n}" for n in range(5000))]
    yield "words.arpa", _arpa(many, {(many[n % 5000], many[n // 5000]) for n in range(50_000 * size)})
    yield from _transcripts(size, rng)
    yield from _htk_system(size, rng)


def measure(options: Namespace, scratch: Path) -> Targets:
    costs = {}
    for size in (1, 10):
        (scratch / str(size)).mkdir()
        with chdir(scratch / str(size)):
            for name, text in _inputs(options.recordings, size):
                Path(name).write_text(text)
            command_cost(["decode", "-c", "orders.yaml", "--list", "orders.txt", "--kaldi-lattices", "lattices.txt"])
            costs[size] = {command: command_cost(command.split()) for command in COMMANDS}
    for command, sizes in COMMANDS.items():
        print(command)
        for given, own in zip(sizes, costs.values(), strict=True):
            print("    {:48}{:7.2f} s{:6.0f} MB".format(given, *own[command]))
    return [("seconds to score a CTM of 100,000 words", costs[10]["score said.ctm heard.ctm"][0], SCORE_SECONDS)]
