"""Transcripts: NIST's trn, CTM and STM, HTK's master label files, and Kaldi's text."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from .htk import SECOND, quoted, unquoted
from .reading import Line, lines, read_bytes

MLF_HEADER = "#!MLF!#"
TRN_LINE = re.compile(r"(.*)\(\s*([^()\s][^()]*)\)")
SPHINX_SCORE = re.compile(r"\s+(-\d[\d.]*|\d+\.\d+)$")  # After the name. "(take 2)" is a name.
TIME = r"\s+(?:[\d.]+|\*)"
TIMED_LINES = {"stm": re.compile(rf"\S+\s+\S+\s+\S+{TIME}{TIME}(\s|$)"), "ctm": re.compile(rf"\S+\s+\S+{TIME}{TIME}\s")}
# sclite's choices stand among the words, as in: { a / b c / @ }
OPEN, OR, CLOSE, NOTHING = "{", "/", "}", "@"
DEPTHS = {OPEN: 1, CLOSE: -1}
CTM_MARKS = {"<ALT_BEGIN>": OPEN, "<ALT>": OR, "<ALT_END>": CLOSE}
SENTENCE_MARKS = ("<s>", "</s>")
COMMENT = re.compile(r"#+\s|```")
HEADING = re.compile(r"(?i)[^\t\d]+\t\s*(text|sentence|transcript(ion)?|reference|hypothesis)")
MLF_TIME = re.compile(r"\d{1,18}(\.\d*)?(e\+?\d\d?)?")
WINDOWS_FOLDER = re.compile(r"\\+(?=\w)(?![0-3][0-7]{2})")  # Other backslashes escape a sign or a byte.

log = logging.getLogger(__name__)


class Segment(NamedTuple):
    text: str
    start: float | None = None
    end: float | None = None
    score: float | None = None  # Higher is better.
    above: tuple[str, ...] = ()  # The phone and the word that begin with it, if it is part of those.


class Turn(NamedTuple):
    """An utterance, a channel of a CTM, or a line of an STM, which alone has a speaker and an end."""

    name: str
    words: list[Segment]
    channel: str = ""
    speaker: str = ""
    end: float = 0


Transcripts = dict[str, list[list[Segment]]]  # For each utterance, its alternatives, the best first.


def units(words: list[Segment]) -> list[list[Segment]]:
    """Each is a word, or a whole choice."""
    found: list[list[Segment]] = []
    depth = 0
    for word in words:
        if depth:
            found[-1].append(word)
        else:
            found.append([word])
        depth += DEPTHS.get(word.text, 0)
    return found


def spoken(words: Iterable[Segment]) -> list[Segment]:
    """With the first way through each choice, and no marks."""
    found, skipping = [], [False]
    for word in words:
        if word.text == OPEN:
            skipping.append(skipping[-1])
        elif word.text in (OR, CLOSE) and len(skipping) > 1:
            skipping[-1:] = [True] * (word.text == OR)
        elif not skipping[-1] and word.text not in (NOTHING, *SENTENCE_MARKS):
            found.append(word)
    return found


def _checked(words: list[Segment], line: Line) -> list[Segment]:
    depth = 0
    for word in words:
        if (depth := depth + DEPTHS.get(word.text, 0)) < 0:
            break
    if depth:
        raise line.fault("a choice is not opened, or not closed; write it as { a / b }, or in a CTM with <ALT_END>")
    return words


def _words(text: str, line: Line, *times: float) -> list[Segment]:
    if OPEN not in text and CLOSE not in text:
        return [Segment(word, *times) for word in text.split()]  # type: ignore[arg-type]
    texts, depth = list[str](), 0
    for part in re.split("([{}])", text):
        depth += DEPTHS.get(part, 0)
        texts += (part.replace(OR, f" {OR} ") if depth else part).split()
    return _checked([Segment(word, *times) for word in texts], line)  # type: ignore[arg-type]


def _label(line: Line) -> Segment:
    fields = line.text.split()
    times = list(takewhile(MLF_TIME.fullmatch, fields[:-1][:2]))
    n_times = len(times) if times[1:] or "".join(times).isdecimal() else 0  # In "1.5 -30", the first is a label.
    start, end = [*(float(field) / SECOND for field in times[:n_times]), None, None][:2]
    text, *rest = fields[n_times:]
    score = line.real(rest[0], "a score") if rest and re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", rest[0]) else None
    return Segment(unquoted(text), start, end, score)


def _read_mlf(rows: list[Line]) -> list[Turn]:
    found, name = list[Turn](), None
    for line in rows[1:]:
        if name is None:
            if not re.fullmatch(r"\"[^\"]*\"|'[^']*'", line.text):
                raise line.fault('a file\'s name in quotes, such as "*/a.lab", should stand here')
            found.append(Turn(name := PurePosixPath(unquoted(WINDOWS_FOLDER.sub("/", line.text))).stem, []))
        elif line.text == ".":
            _checked(found[-1].words, line)
            name = None
        elif line.text == "///":
            _checked(found[-1].words, line)
            found.append(Turn(name, []))
        elif line.text.endswith(('.lab"', '.rec"')) and line.text.startswith('"'):
            raise line.fault("the labels before this name have no line with a full stop after them")
        else:
            found[-1].words.append(_label(line))
    if name is not None:
        raise rows[-1].fault("the last labels have no line with a full stop after them; the file may be cut short")
    return found


def _channel(field: str) -> str:
    return {"1": "A", "2": "B"}.get(field, field.upper())


def _in_time(words: list[Segment]) -> list[Segment]:
    """A choice stays whole, and one with no word stays behind what it followed.

    Rare, small steps back are slips in the times, as NIST's own references have, and the order of the lines holds.
    """
    timed, start = [], 0.0
    for unit in units(words):
        start = next((word.start for word in unit if word.start is not None), start)
        timed.append((start, unit))
    back = [first - second for (first, _), (second, _) in pairwise(timed) if second < first]
    if 100 * len(back) < len(timed) and max(back, default=0) < 1:
        return words
    return [word for _, unit in sorted(timed, key=lambda pair: pair[0]) for word in unit]


def _read_ctm(rows: list[Line]) -> Iterator[Turn]:
    found: dict[tuple[str, str], list[Segment]] = defaultdict(list)
    last_lines = {}
    for line in rows:
        if not 5 <= len(fields := line.text.split()) <= 8:
            raise line.fault("a CTM line has a name, a channel, a start, a duration, a word and perhaps a confidence")
        key, text = (fields[0], _channel(fields[1])), CTM_MARKS.get(fields[4].upper(), fields[4])
        last_lines[key] = line
        if text in (OPEN, OR, CLOSE, NOTHING) and "*" in fields[2:4]:
            found[key].append(Segment(text))
            continue
        start, duration = line.real(fields[2], "a time"), line.real(fields[3], "a time")
        score = line.real(fields[5], "a confidence") if fields[5:6] not in ([], ["NA"]) else None
        found[key].append(Segment(text, start, start + duration, score))
    return (Turn(key[0], _in_time(_checked(words, last_lines[key])), key[1]) for key, words in found.items())


def _read_stm(rows: list[Line]) -> list[Turn]:
    """Each word has the times of its line."""
    found = []
    for line in rows:
        if len(fields := line.text.split(None, 5)) < 5:
            raise line.fault("an STM line has a name, a channel, a speaker, a start, an end and then its words")
        start, end = line.real(fields[3], "a time"), line.real(fields[4], "a time")
        words = _words(re.sub(r"^<\S*>(\s|$)", "", "".join(fields[5:])), line, start, end)
        found.append((start, Turn(fields[0], words, _channel(fields[1]), fields[2], end)))
    return [turn for _, turn in sorted(found, key=lambda pair: pair[0])]


def _read_trn(rows: list[Line]) -> Iterator[Turn]:
    for line in rows:
        if not (parts := TRN_LINE.fullmatch(line.text)):
            raise line.fault("a trn line ends with its name in brackets, as in: turn it on (anna-1)")
        yield Turn(SPHINX_SCORE.sub("", parts[2].strip()), _words(parts[1], line))


def _read_kaldi(rows: list[Line]) -> Iterator[Turn]:
    rows = rows[1:] if rows and HEADING.fullmatch(rows[0].text) else rows
    fields = [line.text.split(None, 1) for line in rows]
    if rows and all(re.search("[,;|{]", name) for name, *_ in fields):
        raise rows[0].fault("CSV and JSON are not read; write a name, a space or a tab, and its words on each line")
    if rows and all(name.isalpha() and len(name) > 1 for name, *_ in fields):
        log.warning(
            "%s", rows[0].fault(f"the first word of each line, such as '{fields[0][0]}', is taken for its name")
        )
    for line, (name, *text) in zip(rows, fields, strict=True):
        yield Turn(name, _words("".join(text), line))


READERS = {"mlf": _read_mlf, "ctm": _read_ctm, "stm": _read_stm, "trn": _read_trn, "text": _read_kaldi}


def _format_of(name: str, rows: list[Line]) -> str:
    if rows and rows[0].text == MLF_HEADER:
        return "mlf"
    for part in (part for part in name.lower().split(".")[::-1] if part in ("ctm", "stm", "trn")):
        return part
    for form, pattern in TIMED_LINES.items():
        if all(pattern.match(line.text) for line in rows) and any(re.search(r"\s\d+\.\d", line.text) for line in rows):
            return form
    return "trn" if 2 * sum(line.text.endswith(")") for line in rows) > len(rows) else "text"


def parse_turns(content: bytes, name: str) -> list[Turn]:
    """Outside CTM and STM, a name that comes again is a further alternative."""
    rows = [line for line in lines(content, name) if not line.text.startswith(";;")]
    if rows and rows[0].text != MLF_HEADER:  # There # may be a label.
        rows = [line for line in rows if not COMMENT.match(line.text)]
    return list(READERS[_format_of(Path(name).name, rows)](rows))


def read_turns(path: Path) -> list[Turn]:
    return parse_turns(read_bytes(path), str(path))


def read_transcripts(path: Path) -> Transcripts:
    """What was spoken, with a recording's channels and turns together."""
    found: Transcripts = defaultdict(list)
    joined = set()
    for turn in read_turns(path):
        if turn.channel and found[turn.name]:
            found[turn.name][0] += spoken(turn.words)
            joined.add(turn.name)
        else:
            found[turn.name].append(spoken(turn.words))
    for name in joined:
        found[name][0].sort(key=lambda word: word.start or 0)
    return dict(found)


def name_key(name: str) -> str:
    """A name is the same in any case and form of Unicode, with a recording's suffix, and as the writers spell it."""
    return re.sub(r"\.(wav|flac|ogg|opus|mp3)$", "", _token(unicodedata.normalize("NFC", name)).casefold())


def _token(text: str) -> str:
    return re.sub(r"[\s()]", "_", text)


def text_trn(name: str, words: Iterable[Segment]) -> str:
    return " ".join([*(word.text for word in words), f"({_token(name)})\n"])


def text_ctm(name: str, segments: Iterable[Segment]) -> str:
    spans = ((segment.start or 0, segment.end or 0, segment.text) for segment in segments)
    return "".join(f"{_token(name)} 1 {start:.2f} {end - start:.2f} {text}\n" for start, end, text in spans)


def text_mlf(name: str, alternatives: Iterable[Iterable[Segment]]) -> str:
    def line(segment: Segment) -> str:
        times = (str(round(SECOND * time)) for time in (segment.start, segment.end) if time is not None)
        score = [] if segment.score is None else [f"{segment.score:.3f}"]
        return " ".join([*times, quoted(segment.text), *score, *map(quoted, segment.above)]) + "\n"

    return f'"*/{_token(name)}.rec"\n' + "///\n".join("".join(map(line, found)) for found in alternatives) + ".\n"
