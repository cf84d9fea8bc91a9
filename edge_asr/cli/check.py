"""edge-asr check -c home.yaml --text "lights on"

Validate a configuration, and try typed sentences.
Help: first steps, 3
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..binding.bundle import Bundle
from ..bundle_cache import open_bundle, recipe_of
from ..config.file import Config
from ..config.grammar import AnyList, Grammar
from ..daemon.home_assistant import fresh_names
from ..daemon.settings import read_settings
from ..events import Meaning
from ..recognizer import Recognizer
from .arguments import add_config
from .output import DONE, FAILED, show

if TYPE_CHECKING:
    from ..compiler.sentences import Sentences

SAMPLED_INTENTS, SAMPLES_EACH = 30, 2


def _size(entries: AnyList) -> int | str:
    return len(entries) if isinstance(entries, list) else getattr(entries, "name", type(entries).__name__.lower())


def _compiled(config: Config) -> tuple[Bundle, dict[str, Any]]:
    from ..compiler.build import compile_recipe
    from ..diagnosis.pitfalls import pitfalls  # A bundle is checked without the compiler.
    from ..diagnosis.sentence_text import samples_by_intent

    compiled = compile_recipe(recipe := recipe_of(config))
    bundle, sentences = Bundle(compiled.bundle, config.second_look_from), compiled.sentences
    return bundle, {
        "templates": sum(len(block.sentences) for block in recipe.grammar.blocks),
        "lists": {name: _size(entries) for name, entries in recipe.grammar.lists.items()},
        "words": compiled.n_words,
        "states": compiled.n_states,
        "arcs": compiled.n_arcs,
        "samples": samples_by_intent(sentences.commands, bundle.intents[:SAMPLED_INTENTS], SAMPLES_EACH),
        "guesses": {word: sentences.lexicon.spelt(word) for word in sentences.guesses},
        "warnings": list(pitfalls(sentences, bundle.phrases, bundle.intents)),
    }


def _readable(path: Path, report: dict[str, Any]) -> Iterator[str]:
    yield f"{path} is valid"
    yield from (f"  {key + ':':10}{', '.join(report[key])}" for key in ("wake", "intents", "contexts") if report[key])
    if report.get("lists"):
        yield f"  lists:    {', '.join(f'{name} ({size})' for name, size in report['lists'].items())}"
    if "words" in report:
        yield "  graph:    {templates} templates, {words} words, {states} states, {arcs} arcs".format_map(report)
    yield f"  size:     {report['bundle_bytes'] / 1e6:.2f} MB, and {report['memory_bytes'] / 1e3:.0f} KB of RAM to run"
    yield from fresh_names.readable(report["home_assistant"]) if "home_assistant" in report else ()
    if report.get("samples"):
        yield "It understands, for example:"
        yield from (f"  {text}  ({name})" for name, texts in report["samples"].items() for text in texts)
    if report.get("guesses"):
        yield "These words are not in the dictionary. If one is misspelt, mend it. If a guess is wrong, add the right"
        yield "phones, or what it sounds like, as in `pronunciations: {zigbee: zig bee}`."
        yield from (f"  {word}: [{', '.join(guesses)}]" for word, guesses in report["guesses"].items())
    yield from (f"warning: {warning}" for warning in report["warnings"])


def _try(text: str, sentences: "Sentences", grammar: Grammar) -> bool:
    from ..compiler.vocabulary import Vocabulary
    from ..diagnosis.sentence_text import understand

    words, vocabulary, row = text.split(), Vocabulary(sentences.lexicon), {"event": "text", "text": text}
    for size in range(len(words), 0, -1):
        woken = sentences.wake and understand(sentences.wake, " ".join(words[:size]), vocabulary, list(grammar.wake))
        if isinstance(woken, Meaning):
            row["phrase"], words = woken.intent, words[size:]
            break
    if "phrase" in row and not words:
        show(row, [f"'{text}' wakes it"])
        return True
    graph = sentences.commands or sentences.wake
    assert graph
    found = understand(graph, " ".join(words), vocabulary, list(grammar.intents or grammar.wake))
    if isinstance(found, str):
        show({**row, "intent": None, "reason": found}, [f"'{text}' would be refused: {found}"])
    else:
        show({**row, "intent": found.intent, "slots": found.slots}, [f"'{text}' gives {found}"])
    return isinstance(found, Meaning)


def add_arguments(parser: ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument("--text", action="append", help="show what this sentence would give")


def run(options: Namespace) -> int:
    with fresh_names.taken_from(options.config) as (config, taken):
        return _check(options, config, taken)


def _check(options: Namespace, config: Config, taken: dict[str, Any] | None) -> int:
    if options.text:
        from ..compiler.sentences import read_sentences
        from ..model.loaded import Model

        recipe = recipe_of(config)
        sentences = read_sentences(recipe.grammar, Model.load(recipe.model))
        understood = [_try(text, sentences, recipe.grammar) for text in options.text]
        return DONE if all(understood) else FAILED
    is_bundle = isinstance(config.source, Path)
    bundle, found = (open_bundle(config), {"warnings": []}) if is_bundle else _compiled(config)
    read_settings(config, options.config, bundle, with_secrets=False)
    report = {"event": "check", "wake": bundle.phrases, "intents": bundle.intents, "contexts": bundle.contexts, **found}
    report |= {"bundle_bytes": bundle.size, "memory_bytes": Recognizer(bundle).stats.memory_bytes}
    report |= {"home_assistant": taken} if taken else {}
    show(report, _readable(options.config, report))
    return DONE
