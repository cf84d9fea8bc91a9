"""edge-asr eval -c home.yaml labels.csv --report report.html

Measure and tune a configuration on labelled recordings.
Help: measuring and tuning, 1
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from ...bundle_cache import open_bundle
from ...config.file import load_config
from ...toolkit.features import read_audio
from ...toolkit.scoring.evaluation import Evaluation, Outcome
from ...toolkit.scoring.labels import read_labels
from ...toolkit.scoring.tuning import misses, report_of, settings_to_try
from ...toolkit.systems import in_parallel
from ..arguments import add_config, number
from ..output import DONE, FAILED, complain, output_file, show
from .arguments import add_path
from .results import for_each


def _readable(report: dict[str, Any]) -> Iterator[str]:
    for key, value in report.items():
        if isinstance(value, int | float):
            yield f"{key.replace('_', ' '):24}{value}"
    yield from (f"  {error['file']}: {error['expected']}, but {error['got']}" for error in report["errors"][:10])
    for name, rows in report.get("sweep", {}).items():
        yield f"{name}: " + ", ".join(
            f"{row['value']:g} gives {row['right']} right and {row['wrong'] + row['false_accepts']} wrong"
            for row in rows
        )
    yield report.get("recommendation", "")


def add_arguments(parser: ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument(
        "labels", type=Path, help="CSV or JSON lines: file, and an intent with slots, a wake phrase or neither"
    )
    add_path(parser, "--noise", "mix this recording in")
    parser.add_argument(
        "--snr", type=number(float, -30, 100), default=12, metavar="DB", help="of the speech over that noise (12)"
    )
    parser.add_argument("--no-wake", action="store_true", help="the commands were recorded without the wake phrase")
    parser.add_argument("--no-sweep", action="store_true", help="measure the settings as they are, and no others")
    add_path(parser, "--report", "write an HTML page with plots and playable errors")
    parser.add_argument("--min-accuracy", type=number(float, 0, 100), metavar="PERCENT", help="exit with 1 below this")
    parser.add_argument(
        "--max-false-per-hour", type=number(float, 0, 1e6), metavar="RATE", help="exit with 1 above this"
    )


def run(options: Namespace) -> int:
    # First, in case it lacks matplotlib.
    page = import_module("edge_asr.toolkit.scoring.report") if options.report else None
    config = load_config(options.config)
    bundle = open_bundle(config)
    recordings, noise = read_labels(options.labels, bundle), read_audio(options.noise) if options.noise else None
    evaluation = Evaluation(config, bundle, noise, options.snr, no_wake=options.no_wake)
    tried, outcomes = [] if options.no_sweep else settings_to_try(evaluation), list[list[Outcome]]()
    pending = in_parallel(partial(evaluation.outcomes, tried), recordings)
    if status := for_each(pending, lambda one: outcomes.append(one.result()), len(recordings)):
        return status
    report, errors = report_of(tried, outcomes)
    show(report, _readable(report))
    if page:
        with output_file(options.report, [options.labels, options.config]) as file:
            file.write(page.html_report(report, errors, evaluation.audio).encode(errors="replace"))
    for miss in (missed := list(misses(report, options.min_accuracy, options.max_false_per_hour))):
        complain(miss)
    return FAILED if missed else DONE
