"""An evaluation as one HTML page, which needs no other file."""

import base64
import io
from collections.abc import Callable, Iterable
from html import escape
from typing import Any

import soundfile
from matplotlib.figure import Figure

from ...audio.convert import Pcm
from ...model.frontend import RATE
from .evaluation import Outcome
from .labels import Recording

MOST_PLAYABLE = 100
LONGEST_CLIP = 15  # Seconds.
STYLE = """body{font:16px system-ui;max-width:70em;margin:2em auto;padding:0 1em}img{max-width:100%}
table{border-collapse:collapse}td,th{padding:.3em .8em;border-bottom:1px solid #ccc;text-align:left}"""


def _embedded(kind: str, write: Callable[[io.BytesIO], None]) -> str:
    write(buffer := io.BytesIO())
    return f"data:{kind};base64,{base64.b64encode(buffer.getvalue()).decode()}"


def _plots(sweep: dict[str, list[dict[str, Any]]]) -> str:
    figure = Figure((3.4 * len(sweep), 3), layout="constrained")
    for axes, (name, rows) in zip(figure.subplots(1, len(sweep), squeeze=False)[0], sweep.items(), strict=True):
        for key in ("missed", "wrong", "false_accepts"):
            axes.plot([row["value"] for row in rows], [row[key] for row in rows], "o-", label=key.replace("_", " "))
        axes.set(xlabel=name, ylabel="count")
    figure.axes[0].legend()
    source = _embedded("image/png", lambda buffer: figure.savefig(buffer, format="png", dpi=90))
    return f'<img alt="Errors against each setting" src="{source}">'


def _player(error: Outcome, pcm: Pcm) -> str:
    """Of a long recording, the part around its first result."""
    first = [*error.accepted, *error.events][:1]
    start = max(round((first[0].start - 3) * RATE), 0) if first and error.seconds > LONGEST_CLIP else 0
    source = _embedded(
        "audio/flac", lambda buffer: soundfile.write(buffer, pcm[start:][: LONGEST_CLIP * RATE], RATE, format="FLAC")
    )
    return f'<audio controls preload="metadata" src="{source}"></audio>'


def _cells(texts: Iterable[object]) -> str:
    return "".join(f"<td>{escape(str(text))}</td>" for text in texts)


def html_report(report: dict[str, Any], errors: list[Outcome], audio: Callable[[Recording], Pcm]) -> str:
    figures = (
        _cells([key.replace("_", " "), value]) for key, value in report.items() if isinstance(value, int | float)
    )
    parts = ["<h1>Evaluation</h1><table>", *(f"<tr>{cells}</tr>" for cells in figures), "</table>"]
    if "sweep" in report:
        parts += ["<h2>Settings</h2>", f"<p>{escape(report['recommendation'])}</p>", _plots(report["sweep"])]
    parts.append(f"<h2>{len(errors)} errors</h2><table><tr><th>File<th>Expected<th>Got<th>Audio</tr>")
    for number, error in enumerate(errors):
        playable = number < MOST_PLAYABLE and error.seconds and not error.secret
        player = _player(error, audio(error.recording)) if playable else ""
        parts.append(f"<tr>{_cells(error.row().values())}<td>{player}</td></tr>")
    head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>edge-asr eval</title><style>{STYLE}</style>'
    return "\n".join([head, *parts, "</table></html>\n"])
