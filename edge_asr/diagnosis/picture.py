"""An explanation, drawn over the recording's spectrogram."""

from typing import Any, BinaryIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ..model.frontend import BANDS, BINS, RATE, STEP_SECONDS, mel_edges
from ..toolkit.features import bands_of
from .explanation import POOR_FIT, Explanation

COLOURS = {"wake": "tab:blue", "command": "tab:green", "rejected": "tab:orange"}
RANGE = 256 * 20  # 60 dB.


def _span(axes: Axes, times: dict[str, Any], text: str, colour: str, **style: Any) -> None:
    axes.axvspan(times["start"], times["end"], facecolor=colour, edgecolor="black", alpha=0.3)
    axes.text((times["start"] + times["end"]) / 2, 0.5, text, ha="center", va="center", parse_math=False, **style)


def draw(pcm: NDArray[np.int16], explanation: Explanation, file: BinaryIO, form: str) -> None:
    seconds, bands = max(len(pcm) / RATE, 0.1), bands_of(np.pad(pcm, (0, max(RATE // 10 - len(pcm), 0))))
    figure = Figure((min(max(2.5 * seconds, 8), 30), 5.5), layout="constrained")
    sound, detector, words, events = figure.subplots(4, sharex=True, height_ratios=(6, 0.7, 2.2, 1.2))
    faintest = int(bands.max()) - RANGE
    sound.imshow(bands.T, "magma", aspect="auto", origin="lower", extent=(0, seconds, 0, BANDS), vmin=faintest)
    ticks = np.arange(4, BANDS, 8)
    hertz = (mel_edges()[ticks + 1] * RATE / 2 / BINS).round(-1)
    sound.set(ylabel="Hz", yticks=ticks, yticklabels=[f"{one:.0f}" for one in hertz])
    steps = STEP_SECONDS * np.arange(len(explanation.scoring))
    detector.fill_between(steps, explanation.scoring, step="post", color="grey")
    for event in explanation.events:
        name = event.get("phrase") or event.get("intent") or event["reason"]
        _span(events, event, f"{event['event']}: {name}\n{event['confidence']:.2f}", COLOURS[event["event"]])
        for word in (word for word in event.get("words", ()) if "score" in word):
            colour = "tab:red" if word["score"] < -POOR_FIT else "tab:green"
            _span(words, word, f"{word['text']} {word['score']:+.1f}", colour, rotation=90)
    for axes, label in ((detector, "speech?"), (words, "words"), (events, "events")):
        axes.set(yticks=[], ylim=(0, 1), xlim=(0, seconds))
        axes.set_ylabel(label, rotation=0, ha="right", va="center")
    events.set_xlabel("seconds")
    figure.savefig(file, format=form, dpi=90)
