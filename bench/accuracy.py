"""The referee's figures, near misses and the reliability of confidence, as Markdown tables and one picture."""

import argparse
import os
import runpy
import shlex
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from . import near_misses
from .conditions import CONDITIONS

MEASURES = ("orders", "room", "words", "refusal", "wake", "typed", "breath")
PEER_MEASURES = {"picovoice": ("orders", "room", "wake"), "pocketsphinx": ("orders", "room", "words", "wake")}
SENSITIVITIES = (0.1, 0.3, 0.5, 0.7, 0.9)
SNRS_DB = (0, 3, 6, 12, 18, 24)
BINS = 10
PARTS = ("table", "small", "near-misses", "conditions", "picture")


def with_keys(referee: Any, **keys: object) -> Any:
    """The same referee, with more keys in every configuration."""

    class Changed(type(referee)):  # type: ignore[misc]
        def listen(self, config: dict[str, Any], clips: Iterable[Any], kind: str) -> Any:
            return super().listen(config | keys, clips, kind)

    return Changed(referee.data, shlex.join(referee.engine), referee.every, referee.scratch)


def figures(referee: Any, measures: Iterable[str]) -> dict[str, float]:
    found = {measure: getattr(referee, measure)() for measure in measures}
    return {
        f"{measure}.{key}": value for measure, row in found.items() for key, value in row.items() if key != "by_phrase"
    }


def near_miss_table(referee: Any, clips: Path) -> None:
    def show(kind: str, heard: Iterable[object]) -> None:
        print(f"| {kind} | {100 * np.mean([bool(events) for events in heard]):.1f} |", flush=True)

    configs = {"command": near_misses.COMMANDS, "wake": {"wake": near_misses.WAKE_PHRASES}}
    print("\n| Said | Accepted, % |\n|---|---|")
    for kind, (event, _) in near_misses.SPOKEN.items():
        cases = (referee.noisy(audio, str(n), 24) for n, audio in enumerate(near_misses.spoken_cases(kind, clips)))
        polite = {**near_misses.COMMANDS, "skip_words": near_misses.SKIP_WORDS}
        show(
            kind,
            referee.listen(configs[event], cases, event)
            if event in configs
            else referee.listen(polite, cases, "command"),
        )
    noises = (referee.listen(configs[event], near_misses.noise_cases(referee.noises[0]), event) for event in configs)
    show("notes, a fan, clatter and digital silence", map(any, zip(*noises, strict=True)))


def condition_table(referee: Any) -> None:
    rows = referee.rows("orders")
    print("\n| Orders | Right, % | Wrong, % |\n|---|---|---|")
    for name, change in CONDITIONS.items():
        right, wrong = referee.score(referee.grammar, rows, (change(referee.audio(row["file"])) for row in rows))
        print(f"| {name} | {right} | {wrong} |", flush=True)


def offered(
    referee: Any, words: dict[str, Any], snr_db: float
) -> tuple[list[list[tuple[float, bool]]], list[tuple[float, bool]]]:
    """Every result at the highest sensitivity, with its confidence and whether it is right: by order, and for words."""
    lenient, orders, said = with_keys(referee, sensitivity=1), referee.rows("orders"), referee.rows("words")
    heard = lenient.listen(
        referee.grammar, (referee.noisy(referee.audio(r["file"]), r["file"], snr_db) for r in orders), "command"
    )
    by_order = [
        [(e["confidence"], e["slots"] == row["slots"]) for e in got] for row, got in zip(orders, heard, strict=True)
    ]
    heard = lenient.listen(
        words, (referee.noisy(np.pad(referee.audio(r["file"]), 16000), r["file"], snr_db) for r in said), "command"
    )
    return by_order, [
        (e["confidence"], e["intent"] == row["text"]) for row, got in zip(said, heard, strict=True) for e in got
    ]


def _binned(pairs: list[tuple[float, bool]]) -> Any:
    """For each bin: the mean confidence, the share that is right, and its share of the results."""
    sure, ok = np.array(pairs).T
    bins = np.minimum(sure * BINS, BINS - 1).astype(int)
    return np.array([[sure[bins == b].mean(), ok[bins == b].mean(), np.mean(bins == b)] for b in np.unique(bins)])


def draw(referee: Any, words: dict[str, Any], picture: Path) -> None:
    figure = Figure((13, 4), layout="constrained")
    noise, waking, reliability = figure.subplots(1, 3)
    orders, single_words = zip(*(offered(referee, words, snr_db) for snr_db in SNRS_DB), strict=True)
    for sensitivity in SENSITIVITIES[1:]:
        right = [
            100 * np.mean([[ok for sure, ok in got if sure >= 1 - sensitivity] == [True] for got in run])
            for run in orders
        ]
        noise.plot(SNRS_DB, right, "o-", label=f"sensitivity {sensitivity}")
    noise.set(title="Orders in noise", xlabel="signal to noise, dB", ylabel="right, %")
    noise.legend()

    points = [with_keys(referee, sensitivity=sensitivity).wake() for sensitivity in SENSITIVITIES]
    waking.plot([point["false_per_hour"] for point in points], [point["missed"] for point in points], "o-")
    for sensitivity, point in zip(SENSITIVITIES, points, strict=True):
        waking.annotate(f"  {sensitivity}", (point["false_per_hour"], point["missed"]))
    waking.set(title="Wake phrases, by sensitivity", xlabel="false wakes for each phrase and hour", ylabel="missed, %")

    print("\n| Expected calibration error | Of all results | Of those that the default accepts |\n|---|---|---|")
    groups = {
        "orders": [pair for run in orders for got in run for pair in got],
        "single words": [pair for run in single_words for pair in run],
    }
    for name, pairs in groups.items():
        rows, accepted = _binned(pairs), _binned([pair for pair in pairs if pair[0] >= 0.5])
        errors = (np.abs(part[:, 0] - part[:, 1]) @ part[:, 2] for part in (rows, accepted))
        print("| {} | {:.3f} | {:.3f} |".format(name, *errors))
        reliability.plot(rows[:, 0], rows[:, 1], "o-", label=name)
    reliability.plot([0, 1], [0, 1], ":", color="grey")
    reliability.set(title="Reliability", xlabel="confidence", ylabel="share that is right")
    reliability.legend()
    figure.savefig(picture, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--tools", type=Path, required=True, help="the folder with referee.py and peer.py")
    parser.add_argument("--peers", nargs="*", choices=PEER_MEASURES, default=list(PEER_MEASURES))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--out", type=Path, default=Path("build/accuracy"), help="for the picture and the synthesised clips"
    )
    options = parser.parse_args()
    tool = runpy.run_path(str(options.tools / "referee.py"))
    options.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = str(options.out.absolute())

        def referee(*engine: str) -> Any:
            return tool["Referee"](options.recordings, shlex.join([sys.executable, *engine]), 1, Path(scratch))

        ours = referee("-m", "edge_asr")
        if "table" in options.parts:
            columns = {"edge_asr": figures(ours, MEASURES)}
            columns |= {
                peer: figures(referee(str(options.tools / "peer.py"), peer), PEER_MEASURES[peer])
                for peer in options.peers
            }
            print(f"| Measure | {' | '.join(columns)} |\n|---{'|---' * len(columns)}|")
            for name in columns["edge_asr"]:
                print(f"| `{name}` | {' | '.join(str(column.get(name, '')) for column in columns.values())} |")
        if "near-misses" in options.parts:
            near_miss_table(ours, options.out / "clips")
        if "small" in options.parts:
            print("\nen-us-small:", figures(with_keys(ours, model="en-us-small"), ("orders", "room", "words", "wake")))
        if "conditions" in options.parts:
            condition_table(ours)
        if "picture" in options.parts:
            draw(ours, tool["WORDS_GRAMMAR"], options.out / "accuracy.png")


if __name__ == "__main__":
    main()
