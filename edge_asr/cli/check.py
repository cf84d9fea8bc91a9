"""edge-asr check"""

import json
import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..binding.bundle import Bundle
from ..config.file import load_config
from ..daemon.settings import read_settings
from ..recognizer import Recognizer
from .status import DONE, printable

if TYPE_CHECKING:
    from ..compiler.word_graph import Clash, Meaning


def _describe(meaning: "Meaning", names: list[str]) -> str:
    values = (
        f" {tag.slot}={tag.operand if isinstance(tag.operand, str) else '(number)'}" for tag in meaning.tags if tag.slot
    )
    return names[meaning.intent] + "".join(values)


def _warning(clash: "Clash", names: list[str]) -> str:
    kept, dropped = _describe(clash.kept, names), _describe(clash.dropped, names)
    return f"'{' '.join(clash.words)}' has two meanings: it gives {kept}, which comes first, and not {dropped}"


def _report(path: Path) -> dict[str, Any]:
    config = load_config(path)
    source = config.source
    if isinstance(source, Path):
        bundle, graph, warnings = Bundle(source), {}, []
    else:
        from ..compiler.build import compile_recipe  # A bundle is checked without the compiler.

        compiled = compile_recipe(source)
        bundle = Bundle(compiled.bundle)
        graph = {"words": compiled.n_words, "states": compiled.n_states, "arcs": compiled.n_arcs}
        warnings = [_warning(clash, bundle.phrases) for clash in compiled.wake_clashes]
        warnings += [_warning(clash, bundle.intents) for clash in compiled.clashes]
    read_settings(config, path, bundle, with_secrets=False)
    names = {"wake": bundle.phrases, "intents": bundle.intents, "contexts": bundle.contexts}
    sizes = {"bundle_bytes": bundle.size, "memory_bytes": Recognizer(bundle).stats.memory_bytes}
    return {"event": "check", **names, **graph, **sizes, "warnings": warnings}


def run(options: Namespace) -> int:
    report = _report(options.config)
    if not sys.stdout.isatty():
        print(json.dumps(report))
        return DONE
    lines = [f"{options.config} is valid"]
    lines += [f"  {key + ':':10}{', '.join(report[key])}" for key in ("wake", "intents", "contexts") if report[key]]
    if "words" in report:
        lines.append("  graph:    {words} words, {states} states, {arcs} arcs".format_map(report))
    lines.append(
        f"  size:     {report['bundle_bytes'] / 1e6:.2f} MB, and {report['memory_bytes'] / 1e3:.0f} KB of RAM to run"
    )
    print(printable("\n".join([*lines, *(f"warning: {warning}" for warning in report["warnings"])])))
    return DONE
