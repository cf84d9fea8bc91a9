"""edge-asr score said.trn heard.trn

Count the errors of transcripts.
Help: measuring and tuning, 2
"""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...formats.transcripts import read_transcripts, read_turns
from ...toolkit.scoring.comparison import Rules, compare, paired, report
from ...toolkit.scoring.spotting import spotting
from ...toolkit.scoring.words import figures, kind_of
from ..arguments import number
from ..output import DONE, complain, printable
from .arguments import add_path

MARKS = {"hits": "", "substitutions": "S", "deletions": "D", "insertions": "I"}
HEADINGS = {"sentences_right": "right", "sentences_correct": "right%", "deletions": "del", "substitutions": "sub",
            "insertions": "ins", "correct": "correct%", "accuracy": "accuracy%", "wer": "WER%"}  # fmt: skip


def _table(rows: dict[str, dict[str, Any]]) -> Iterator[str]:
    headings = ["", *(HEADINGS.get(key, key.replace("_", " ")) for key in next(iter(rows.values()), {}))]
    cells = [[name, *("-" if value is None else str(value) for value in row.values())] for name, row in rows.items()]
    cells.insert(0, headings)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    yield from ("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells)
    yield ""


def _alignment(name: str, pairs: list[Any]) -> Iterator[str]:
    columns = [(said or "*", heard or "*", MARKS[kind_of((said, heard))]) for said, heard in pairs]
    yield name
    for at, title in enumerate(("said:", "heard:", "")):
        yield " ".join([f"  {title:6}", *(column[at].ljust(max(map(len, column))) for column in columns)]).rstrip()


def _readable(shown: dict[str, Any], total: dict[str, Any]) -> Iterator[str]:
    for name, pairs in shown.get("alignments", {}).items():
        yield from _alignment(name, pairs)
    yield from (
        f"{row['count']:6}  {row['said'] or '*'} -> {row['heard'] or '*'}" for row in shown.get("confusions", ())
    )
    for rows in (shown[key] for key in ("files", "speakers") if key in shown):
        yield from _table(rows)
    yield from _table({"all": total})
    if "spotting" in shown:
        yield from _table(shown["spotting"]["keywords"])
        yield f"figure of merit: {shown['spotting']['merit']}"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("reference", type=Path, help="trn, MLF, CTM, STM or Kaldi text")
    parser.add_argument("hypothesis", type=Path)
    parser.add_argument("--show", nargs="+", default=[], choices=("alignments", "confusions", "files", "speakers"))
    parser.add_argument(
        "--best-of", type=number(int, 1, 10**6), default=1, metavar="N", help="count the best of N alternatives"
    )
    parser.add_argument(
        "--same", nargs="+", action="append", default=[], metavar="LABEL", help="these labels are equivalent"
    )
    parser.add_argument("--ignore", nargs="+", action="extend", default=[], metavar="LABEL")
    parser.add_argument("--case-sensitive", action="store_true")
    parser.add_argument("--verbatim", action="store_true", help="punctuation, <s> and </s> count too")
    add_path(parser, "--speakers", "Kaldi's utt2spk; by default a name begins with its speaker and - or _")
    parser.add_argument("--spot", nargs="*", metavar="KEYWORD", help="add the word-spotting figure of merit")
    parser.add_argument(
        "--hours", type=number(float, 1e-6, 1e5), help="of audio, for that; by default up to each last label"
    )
    parser.add_argument("--tables", action="store_true", help="print tables, as for a terminal, and not JSON")


def run(options: Namespace) -> int:
    equivalent = {label: group[0] for group in options.same for label in group}
    rules = Rules(equivalent, frozenset(options.ignore), options.case_sensitive, options.verbatim)
    recordings = paired(*(rules.apply(read_turns(path)) for path in (options.reference, options.hypothesis)))
    if missing := [recording.name for recording in recordings if not recording.heard]:
        complain(
            f"{len(missing)} references have no result, so their words count as deleted; the first is '{missing[0]}'"
        )
    listed = read_transcripts(options.speakers) if options.speakers else {}
    speakers = {name: word.text for name, (words, *_) in listed.items() for word in words}
    total = figures(scored := list(compare(recordings, options.best_of, speakers)))
    row = {"event": "score", **total, **{part: report(scored, part) for part in options.show}}
    if options.spot is not None:
        row["spotting"] = spotting(recordings, list(map(rules.folded, options.spot)), options.hours)
    readable = options.tables or sys.stdout.isatty()
    print(printable("\n".join(_readable(row, total)).rstrip()) if readable else json.dumps(row))
    return DONE
