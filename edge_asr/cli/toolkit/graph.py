"""edge-asr graph export -c home.yaml --stage LG -o LG.fst

Describe, draw, export or import a graph.
Help: measuring and tuning, 7
"""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

from ...bundle_cache import open_bundle
from ...compiler.build import STAGES
from ...config.file import load_config
from ...errors import ConfigError, UsageError
from ...formats import openfst
from ...formats.reading import read_bytes
from ...search.graph import Graph, load_symbols
from ...toolkit.exchange import from_fst
from ...toolkit.graph_facts import drawing, graph_facts
from ...toolkit.staged_graph import StagedGraph, load_lexicon
from ..arguments import add_config
from ..output import DONE, complain, output_file, show
from .arguments import add_path, add_word_source, staged_graph_of
from .results import INPUTS, WORDS, beside, paths_in

UNSHARED = "an OpenFst graph would be too large: it cannot share a list between the sentences that use it"


def _read(options: Namespace) -> openfst.Fst:
    content = read_bytes(options.file)

    def table(given: Path | None, suffix: str) -> openfst.Symbols | None:
        is_beside = not content.startswith(openfst.MAGIC) and beside(options.file, suffix).exists()
        return load_symbols(given or (beside(options.file, suffix) if is_beside else None))

    inputs, outputs = table(options.input_symbols, INPUTS), table(options.symbols, WORDS)
    if (options.stage or "G") == "G" and options.action == "import":
        inputs = inputs or outputs
    return openfst.read_fst(content, str(options.file), inputs, outputs, options.acceptor)


def _imported(options: Namespace) -> openfst.Fst:
    stage, name, fst = options.stage or "G", str(options.file), _read(options)
    if STAGES.index(options.to) < STAGES.index(stage):
        raise UsageError(f"{stage} cannot be taken back to {options.to}")
    if stage == "HCLG":
        from_fst(fst, stage, name)  # Only to check it.
        return fst
    return StagedGraph.of_fst(fst, stage, load_lexicon(options.model, options.dictionary), name).at(options.to).as_fst()


def _compiled(options: Namespace) -> tuple[str, openfst.Fst]:
    """`info` describes the earlier stages on the way."""
    staged = staged_graph_of(options, wake=options.wake)
    *earlier, stage = [options.stage] if options.stage else STAGES if options.action == "info" else ["G"]
    for one in earlier:
        _describe(one, (staged := staged.at(one)).as_fst())
    return stage, staged.at(stage).as_fst()


def _write(options: Namespace, fst: openfst.Fst, path: Path) -> None:
    if options.action == "draw":
        files = {path: drawing(fst).encode()}
    elif options.format == "text":
        tables = {beside(path, INPUTS): fst.input_symbols, beside(path, WORDS): fst.output_symbols}
        files = {target: openfst.text_symbols(symbols).encode() for target, symbols in tables.items() if symbols}
        files[path] = openfst.text_fst(fst).encode()
    else:
        files = {path: openfst.binary_fst(fst, options.format)}
    with ExitStack() as stack:  # A graph and its tables are replaced together.
        for target, content in files.items():
            stack.enter_context(output_file(target, paths_in(options, "output"))).write(content)


def _describe(stage: str | None, fst: openfst.Fst) -> None:
    facts = graph_facts(fst)
    lines = (f"  {key.replace('_', ' '):24}{value}" for key, value in facts.items())
    show({"event": "graph", "stage": stage, **facts}, [stage or "", *lines])


def add_arguments(parser: ArgumentParser) -> None:
    add_config(parser, required=False)
    parser.add_argument("action", choices=("info", "draw", "export", "import"))
    parser.add_argument("file", nargs="?", type=Path, help="in place of a configuration: an OpenFst file")
    parser.add_argument("--stage", type=str.upper, choices=STAGES, help="to give, or for import that of the file (G)")
    parser.add_argument(
        "--to", type=str.upper, choices=STAGES, default="HCLG", help="for import: the stage to compile on to"
    )
    parser.add_argument("--wake", action="store_true", help="the wake phrases, and not the commands")
    add_word_source(parser)
    add_path(parser, "--input-symbols", "the table of a graph's phones or units")
    does = "text: with FILE.inputs and FILE.words beside it"
    parser.add_argument("--format", choices=("vector", "const", "text"), default="vector", help=does)
    parser.add_argument("-o", "--output", type=Path)


def run(options: Namespace) -> int:
    if sum(bool(source) for source in (options.config, options.words, options.file)) != 1:
        raise UsageError("give one of -c, --words and an OpenFst file")
    if options.action == "import" and not options.file:
        raise UsageError("name the OpenFst file to import; --words takes ARPA and SLF, with `graph export`")
    if options.action != "info" and not options.output:
        raise UsageError("name the file to write with -o")
    if options.file:
        stage, fst = (options.to, _imported(options)) if options.action == "import" else (options.stage, _read(options))
    else:
        try:
            stage, fst = _compiled(options)
        except ConfigError:
            if not options.config or options.dictionary or options.wake:
                raise
            graph = Graph.from_bundle(open_bundle(load_config(options.config)))  # Any other fault comes again here.
            if options.action != "info":
                raise UsageError(f"{options.config} compiles, but {UNSHARED}") from None
            complain(f"this is the bundle's graph, since {UNSHARED}")
            stage, fst = "bundle", graph.as_fst()
    if options.action != "info":
        _write(options, fst, options.output)
    _describe(stage, fst)
    return DONE
