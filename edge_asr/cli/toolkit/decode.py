"""edge-asr decode -c home.yaml *.wav --trn heard.trn

Find the best sentences of many files, with lattices.
Help: measuring and tuning, 3
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from concurrent.futures import Future
from functools import partial
from typing import Any

from ...bundle_cache import open_bundle
from ...config.file import load_config
from ...errors import UsageError
from ...formats.openfst import read_fst
from ...formats.reading import read_bytes
from ...graphs.labels import NAT, Kind
from ...search.decoder import LIMITS
from ...search.graph import Graph, load_symbols
from ...toolkit.acoustics import Acoustics
from ...toolkit.inputs import named_inputs, opened
from ...toolkit.systems import Batch, Decoded, GivenScores, System, in_parallel
from ..arguments import add_config, number
from ..output import show
from . import arguments
from .arguments import add_path
from .results import for_each, hypothesis_row, segment_rows, writers


def _graph_and_system(options: Namespace) -> tuple[Graph, System]:
    if sum(bool(source) for source in (options.config, options.words, options.graph, options.kaldi_graph)) != 1:
        raise UsageError("give one of -c, --words, --graph and --kaldi-graph")
    if options.htk_models and not options.words:
        raise UsageError("HTK's models need an SLF network, as --words")
    if models := arguments.htk_models(options):
        return (system := models.with_network(options.words)).graph, system
    if options.kaldi_graph:
        if options.level != "words":
            raise UsageError("a Kaldi graph's phones are not known here; the lattices have its transition ids")
        return Graph.from_kaldi(options.kaldi_graph, options.kaldi_model, options.symbols), GivenScores()
    if options.config and not options.dictionary:
        bundle = open_bundle(load_config(options.config))
        return Graph.from_bundle(bundle), Acoustics(bundle)
    from ...toolkit.staged_graph import bundle_of, bundle_with_dictionary, load_model  # A bundle needs no compiler.

    if options.config:
        bundle = bundle_with_dictionary(load_config(options.config), options.dictionary)
        return Graph.from_bundle(bundle), Acoustics(bundle)
    if options.graph:
        fst = read_fst(read_bytes(options.graph), str(options.graph), outputs=load_symbols(options.symbols))
        return Graph.from_fst(fst, str(options.graph)), Acoustics(bundle_of(load_model(options.model)))
    words = arguments.staged_graph_of(options)
    return words.decoding_graph(), Acoustics(bundle_of(words.lexicon.model))


def _row(result: Decoded, system: System, options: Namespace) -> dict[str, Any]:
    item, decoding, found, _ = result
    row = {"event": "decoded", "name": item.name, "source": str(item.path), "partial": decoding.partial}
    row |= {"frames": len(decoding.trace), "mean_active": round(decoding.mean_active, 1)}
    row |= hypothesis_row(found[0]) if found else {"text": ""}
    if found and options.level != "words":
        row[options.level] = segment_rows(system.segments(found[0], options.level))
    if options.nbest > 1:
        row["alternatives"] = list(map(hypothesis_row, found))
    if decoding.trellis.tightenings:
        row["lattice_beam"] = round(decoding.trellis.lattice_beam / NAT, 2)
    if options.trace:
        row["trace"] = [{"active": active, "beam": round(beam / NAT, 2)} for active, beam in decoding.trace.tolist()]
    return row


def _readable(row: dict[str, Any]) -> Iterator[str]:
    mark = " (no final state was reached)" * row["partial"]
    yield f"{row['name']}: {row['frames']} frames, {row['mean_active']} tokens{mark}"
    for one in row.get("alternatives", [row] * ("cost" in row)):
        yield f"  {one['text']}  (acoustic {one['acoustic_cost']:.1f}, graph {one['graph_cost']:.1f})"
    yield from (
        f"  step {n}: {step['active']} tokens, beam {step['beam']}" for n, step in enumerate(row.get("trace", ()))
    )


def add_arguments(parser: ArgumentParser) -> None:
    add_config(parser, required=False)
    arguments.add_inputs(parser, "audio, features, or with --kaldi-graph log likelihoods")
    arguments.add_word_source(parser)
    add_path(parser, "--graph", "in place of a configuration: an HCLG from `graph export` or `graph import`")
    add_path(parser, "--kaldi-graph", "in place of a configuration: a Kaldi system's HCLG.fst")
    add_path(parser, "--kaldi-model", "its final.mdl; without one, an input label is a pdf plus 1")
    arguments.add_htk(parser)
    arguments.add_weights(parser)
    parser.add_argument("--distinct", choices=("meaning", "words"), help="what the N best differ in")
    parser.add_argument("--beam", type=float, help="in nats (40; with HTK's models 400)")
    parser.add_argument("--word-beam", type=float, help="in nats, at a word's label (the beam)")
    parser.add_argument("--lattice-beam", type=float, help="in nats (20; with HTK's models 100)")
    parser.add_argument("--max-active", type=int, metavar="N", help="tokens (7000)")
    parser.add_argument("--min-active", type=int, metavar="N", help="tokens (20)")
    parser.add_argument("--max-links", type=int, metavar="N", help="the lattice's pool (1000000)")
    parser.add_argument("--partial", action="store_true", help="give the best path even if it reaches no final state")
    parser.add_argument("--trace", action="store_true", help="add the active tokens and the beam of each step")
    parser.add_argument("-j", "--jobs", type=number(int, 1, 256), help="by default one for each core")
    arguments.add_transcripts(parser, ("words", "phones", "states"))
    arguments.add_lattices(parser)


def run(options: Namespace) -> int:
    inputs, (graph, system) = named_inputs(options.inputs, options.list), _graph_and_system(options)
    search, kaldi = arguments.given(options, LIMITS), bool(options.kaldi_lattices)
    lattices = kaldi or bool(options.slf)
    batch = Batch(graph, system, search, options.nbest, options.distinct, lattices, kaldi, options.partial)
    words = {str(label.value): n for n, label in graph.labels.items() if label.kind == Kind.WORD}
    with writers(options, (one.path for one in inputs), words if options.kaldi_graph else None) as files:

        def write(pending: Future[Decoded]) -> None:
            result = pending.result()
            show(row := _row(result, system, options), _readable(row))
            files.hypotheses(result.item.name, result.found, partial(system.segments, level=options.level))
            if result.lattice:
                files.lattice(result.lattice)

        results = in_parallel(batch, opened(inputs, only_matrices=not system.takes_audio), options.jobs)
        return for_each(results, write, len(inputs) if len(inputs) > 1 else None)
