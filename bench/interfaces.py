"""Each command, library call and WebSocket request, on a small input and on one ten times the usual size."""

import json
import os
import random
import shlex
import statistics
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import chdir, closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import soundfile

from edge_asr import Recognizer
from edge_asr.binding.bundle import Bundle
from edge_asr.model.folder import DEFAULT_MODEL, find_model
from edge_asr.model.frontend import RATE
from edge_asr.model.loaded import Model
from edge_asr.toolkit import Acoustics, Decoder, Graph, Options
from tests.audio.virtual import NAME, VirtualMicrophone
from tests.daemon.running import Daemon, received, wait_until

from .recordings import Recordings, as_pcm
from .targets import Targets


class Size(NamedTuple):
    intents: int
    names: int  # In a list that a fifth of the intents use.
    recordings: int  # Of orders. long.wav joins a fifth of them.
    words: int  # In transcripts.
    takes: int
    microphones: int
    seconds: int  # That `doctor` records, and that `say` speaks.
    code_length: int  # And half as many items in a repeat.


SIZES = {"small": Size(2, 10, 1, 100, 1, 1, 2, 4), "large": Size(200, 2000, 100, 100_000, 20, 20, 50, 32)}
# In order, since some read what others write. A @file stands for its words.
COMMANDS = [
    "--help",
    "init -o new.yaml",
    "init satellite -o satellite.yaml",
    "demo",
    "devices",
    f"doctor -c house.yaml --device {NAME} --seconds @seconds.txt",
    "bench -c house.yaml --seconds 0.1",
    "compile -c house.yaml -o house.easr",
    "compile -c house.yaml -o house.h --format c",
    "compile -c values.yaml -o values.easr",
    "check -c values.yaml",
    "check -c values.yaml --text @code.txt",
    "check -c house.yaml",
    "check -c house.yaml --text @sentence.txt",
    "check -c house.easr",
    "import sentences.ini",
    "import grammar.gram",
    "import context.yml",
    "compile -c orders.yaml -o orders.easr",
    "listen -c orders.easr @files.txt",
    "listen -c orders.easr --nbest 5 @files.txt",
    "listen -c house.easr long.wav",
    "explain -c house.easr long.wav",
    "explain -c house.easr long.wav --plot",
    "teach -c house.yaml @word.txt takes.wav",
    "eval -c orders.yaml labels.jsonl --no-sweep",
    "eval -c orders.yaml labels.jsonl",
    "eval -c house.yaml unlabelled.csv --no-sweep --report report.html",
    "daemon -c house.yaml --input copy0.wav",
    "decode -c house.yaml long.wav --partial",
    "decode -c orders.yaml --list files.txt --trn heard.trn",
    "decode -c orders.yaml --list files.txt --nbest 5 --slf lattices",
    "align @copies.txt --text computer",
    "rescore @lattices.txt --word-penalty 1",
    "score said.trn changed.trn",
    "score one-line.trn one-line-changed.trn",
    "features --list files.txt -o features",
    "graph info -c house.yaml",
    "graph export -c orders.yaml --stage HCLG -o HCLG.fst",  # With its lists written out, the house passes a limit.
    "graph export -c orders.yaml -o G.fst",
    "graph import G.fst -o imported.fst",
    "graph draw G.fst -o G.dot",
    "decode --graph HCLG.fst --list files.txt",
]
QUICK_CALLS = 50
REFUSED = "refused"
Rows = Iterator[tuple[str, str]]


def command_cost(arguments: list[str]) -> tuple[float, float]:
    """CPU seconds and MB. A small parent starts it, since a child's peak counts that of its parent."""
    script = (
        "import resource, subprocess, sys; done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL); "
        "print(*resource.getrusage(resource.RUSAGE_CHILDREN)[:3]); sys.exit(done.returncode)"
    )
    command = [sys.executable, "-c", script, sys.executable, "-m", "edge_asr", *arguments]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode not in (0, arguments[0] == "doctor"):  # It rightly finds that nobody speaks.
        raise RuntimeError(f"edge-asr {shlex.join(arguments[:8])} failed: {done.stderr[-300:]}")
    user, system, peak_kb = map(float, done.stdout.split())
    return user + system, peak_kb * 1024 / 1e6


def _write_sentences(size: Size, words: list[str], rng: random.Random) -> list[str]:
    """The same house in our syntax and in the three that `import` reads. Gives its names."""
    names = [" ".join(rng.sample(words, 2)) for _ in range(size.names)]
    parts = {f"intent{n}": rng.sample(words, 4) for n in range(size.intents)}

    def sentences(form: str, slot: str) -> dict[str, str]:
        return {name: form.format(*said) + slot * (n % 5 == 0) for n, (name, said) in enumerate(parts.items())}

    ours = sentences("({}|{}) [the] {} {}", " {name}")
    house = {"intents": ours, "lists": {"name": names}, "contexts": {"some": list(parts)[::2]}}
    Path("house.yaml").write_text(json.dumps(house))
    Path("sentence.txt").write_text(shlex.quote(" ".join([*parts["intent0"][1:], names[-1]])))
    Path("word.txt").write_text(names[-1].split()[0])
    Path("slots").mkdir()
    Path("slots/name").write_text("\n".join(names))
    rhasspy = sentences("({} | {}) [the] {} {}", " ($name){name}")
    Path("sentences.ini").write_text("".join(f"[{name}]\n{text}\n" for name, text in rhasspy.items()))
    rules = (
        f"public <{name}> = {text};" for name, text in sentences("({} | {}) [the] {} {}", " <name> {name}").items()
    )
    Path("grammar.gram").write_text("\n".join(["#JSGF V1.0;", f"<name> = {' | '.join(names)};", *rules]))
    rhino = sentences("[{}, {}] (the) {} {}", " $name:name")
    Path("context.yml").write_text(
        f"context:\n  expressions: {json.dumps(rhino)}\n  slots: {json.dumps(house['lists'])}\n"
    )
    return names


def _write_values(size: Size) -> None:
    """A sentence for each kind of list whose value is worked out."""
    lists = {
        **{name: {"type": name} for name in ("time", "date", "duration")},
        **{name: {"code": name, "length": [1, size.code_length]} for name in ("digits", "letters", "alphanumeric")},
        "items": {"repeat": "{1..9:n} (adult|child)", "most": size.code_length // 2},
    }
    intents = {name: f"give {name} {{{name}}}" for name in lists}
    Path("values.yaml").write_text(json.dumps({"intents": intents, "lists": lists}))
    Path("code.txt").write_text(shlex.quote("give digits " + "7" * size.code_length))


def _write_transcripts(size: Size, words: list[str], rng: random.Random) -> None:
    """In lines of ten words, and a tenth of them as one line, as a lecture's would be. One word in ten is wrong."""
    said = rng.choices(words, k=size.words)
    changed = [rng.choice(words) if rng.random() < 0.1 else word for word in said]
    for text, lines, line in ((said, "said.trn", "one-line.trn"), (changed, "changed.trn", "one-line-changed.trn")):
        Path(lines).write_text("".join(f"{' '.join(text[at : at + 10])} (s-{at})\n" for at in range(0, len(text), 10)))
        Path(line).write_text(f"{' '.join(text[: len(text) // 10])} (s-0)\n")


def _write_audio(size: Size, folder: Path) -> None:
    recordings = Recordings(folder)
    rows = recordings.rows("orders")[: size.recordings]
    Path("orders.yaml").write_text((folder / "orders.yaml").read_text())
    Path("labels.jsonl").write_text(
        "".join(json.dumps(row | {"file": str(folder / row["file"])}) + "\n" for row in rows)
    )
    Path("files.txt").write_text("".join(f"{folder / row['file']}\n" for row in rows))
    Path("unlabelled.csv").write_text("file\n" + Path("files.txt").read_text())
    Path("seconds.txt").write_text(str(size.seconds))
    Path("lattices.txt").write_text(" ".join(f"lattices/{Path(row['file']).stem}.slf" for row in rows))
    joined = np.concatenate([recordings.audio(row) for row in rows[: 1 + len(rows) // 5]])
    soundfile.write("long.wav", joined[: 119 * RATE], RATE)
    word = soundfile.read(Path(__file__).parent.parent / "tests/clips/computer.flac")[0]
    soundfile.write("takes.wav", np.tile(np.pad(word, RATE // 2), size.takes), RATE)
    for number in range(size.recordings):
        soundfile.write(f"copy{number}.wav", word, RATE)
    Path("copies.txt").write_text(" ".join(f"copy{number}.wav" for number in range(size.recordings)))


def _commands() -> Rows:
    for line in COMMANDS:
        expanded = (shlex.split(Path(word[1:]).read_text()) if word[0] == "@" else [word] for word in line.split())
        try:
            yield line, "{:.2f} s, {:.0f} MB".format(*command_cost([word for words in expanded for word in words]))
        except RuntimeError as error:
            print(error)
            yield line, REFUSED


def _timed(call: Callable[[], object], clock: Callable[[], float], times: int = 1) -> str:
    def once() -> float:
        began = clock()
        call()
        return clock() - began

    return f"{1000 * statistics.median(once() for _ in range(times)):.3f} ms"


def _library() -> Rows:
    cpu, pcm = partial(_timed, clock=time.process_time), as_pcm(soundfile.read("long.wav")[0])
    Recognizer.from_config("house.yaml")
    yield "from_config, cached", cpu(lambda: Recognizer.from_config("house.yaml"))
    yield "from_config, a bundle", cpu(lambda: Recognizer.from_config("house.easr"))
    house = Recognizer.from_config("house.easr")
    yield "feed, long.wav at once", cpu(lambda: house.feed(pcm))
    yield "feed, long.wav by 10 ms", cpu(lambda: [house.feed(pcm[at : at + 160]) for at in range(0, len(pcm), 160)])
    yield "hear_file", cpu(lambda: house.hear_file("long.wav"))
    quick: dict[str, Callable[[], object]] = {
        **{name: getattr(house, name) for name in ("flush", "reset", "cancel", "listen", "ask", "press", "release")},
        **{name: partial(getattr, house, name) for name in ("awake", "hears_speech", "partial", "stats")},
        "set_context": partial(house.set_context, "some"),
        "set_sensitivity": partial(house.set_sensitivity, 0.5, "intent1"),
    }
    yield from ((name, cpu(call, times=QUICK_CALLS)) for name, call in quick.items())
    bundle = Bundle(Path("house.easr"))
    yield "Graph.from_bundle", cpu(lambda: Graph.from_bundle(bundle))
    yield "Acoustics.costs", cpu(lambda: Acoustics(bundle).costs(pcm))
    decoder, costs = Decoder(Graph.from_bundle(bundle), Options(lattice_beam=20)), Acoustics(bundle).costs(pcm)
    yield "decode_costs and nbest(5)", cpu(lambda: decoder.decode_costs(costs).nbest(5))


def _has_sound(speaker: Path) -> bool:
    return speaker.exists() and any(speaker.read_bytes())


def _requests(names: list[str], seconds: int, speaker: Path) -> Rows:
    wall, house = partial(_timed, clock=time.perf_counter), json.loads(Path("house.yaml").read_text())
    daemon = Daemon(
        Path.cwd(), json.dumps(house | {"audio": {"device": NAME, "output": "speaker"}, "web": {"port": "$PORT"}})
    )
    try:
        daemon.notified("READY=1")
        for path in ("/", "/health"):
            yield f"GET {path}", wall(partial(daemon.get, path), times=QUICK_CALLS)
        yield "GET /edge-asr/samples, at first", wall(partial(daemon.get, "/edge-asr/samples"))
        with daemon.socket() as client:

            def request(kind: str, **fields: Any) -> None:
                client.send(json.dumps({"type": kind, **fields}))
                if not (reply := received(client, "reply"))["ok"]:
                    raise RuntimeError(f"{kind} failed: {reply['error']}")

            turns = iter(range(1, sys.maxsize))
            quick: dict[str, Callable[[], object]] = {
                **{kind: partial(request, kind) for kind in ("listen", "press", "release", "cancel")},
                "context": lambda: request("context", name="some" if next(turns) % 2 else None),
                "speaking": partial(request, "speaking", seconds=0),
                "volume": lambda: request("volume", level=next(turns) % 2),
                "share": lambda: request("share", revision=next(turns), value=names),
                "mute": lambda: request("mute", muted=next(turns) % 2 == 0),
            }
            yield from ((f"/ws {kind}", wall(call, times=QUICK_CALLS)) for kind, call in quick.items())
            request("volume", level=1)
            client.send(json.dumps({"type": "say", "text": "the tea is ready " * seconds}))
            yield "/ws say, until its first sound", wall(lambda: wait_until(lambda: _has_sound(speaker)))
            request("cancel")
            received(client, "reply")
            yield "/ws reload, unchanged", wall(partial(request, "reload"))
            yield "/ws list, one name less", wall(partial(request, "list", name="name", values=names[1:]))
    finally:
        daemon.stop()


def measure(options: Namespace, scratch: Path) -> Targets:
    model = Model.load(find_model(DEFAULT_MODEL, Path()) or Path())
    words, columns = [word for word in model.common_words[500:5000] if word.isalpha() and len(word) > 3], []
    for name, size in SIZES.items():
        (scratch / name).mkdir()
        microphone = VirtualMicrophone(scratch / name)
        microphone.list_devices(NAME, *(f"other_{number}" for number in range(1, size.microphones)))
        with chdir(scratch / name), closing(microphone), patch.dict(os.environ, microphone.environment):
            names = _write_sentences(size, words, rng := random.Random(name))
            _write_values(size)
            _write_transcripts(size, words, rng)
            _write_audio(size, options.recordings)
            columns.append(dict([*_commands(), *_library(), *_requests(names, size.seconds, microphone.speaker)]))
    print("Commands and calls are in CPU time, and requests in the time until the reply.", *SIZES.items(), sep="\n")
    for row in columns[0]:
        print(f"{row:64}{columns[0][row]:>18}{columns[1][row]:>18}")
    transcripts = [str(scratch / "large" / name) for name in ("said.trn", "changed.trn")]
    return [
        ("commands that refuse their input", sum(cell == REFUSED for column in columns for cell in column.values()), 0),
        ("seconds to score 100,000 words", command_cost(["score", *transcripts])[0], 3),
    ]
