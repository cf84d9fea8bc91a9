"""Arguments that several of the commands for measuring and tuning take, and what they name."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...config.file import load_config
from ...errors import UsageError
from ...search.decoder import LIMITS
from ...search.graph import load_symbols
from ..arguments import number

if TYPE_CHECKING:
    from ...toolkit.htk.system import HtkModels
    from ...toolkit.staged_graph import StagedGraph


def add_path(parser: ArgumentParser, name: str, does: str, metavar: str = "FILE") -> None:
    parser.add_argument(name, type=Path, metavar=metavar, help=does)


def given(options: Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name, None)) is not None}


def add_inputs(parser: ArgumentParser, does: str) -> None:
    parser.add_argument("inputs", nargs="*", type=Path, help=does)
    add_path(parser, "--list", "more inputs, one on each line, or Kaldi's or HTK's scp")


def add_weights(parser: ArgumentParser) -> None:
    limited = {option: number(float, *limits) for option, limits in LIMITS.items()}
    parser.add_argument("--grammar-scale", type=limited["grammar_scale"], help="multiplies the graph's costs (1)")
    parser.add_argument("--word-penalty", type=limited["word_penalty"], help="nats for each word (0)")
    parser.add_argument("--acoustic-scale", type=limited["acoustic_scale"], help="multiplies the acoustic costs (1)")
    parser.add_argument("--nbest", type=number(int, 1, 1000), default=1, metavar="N", help="give the N best results")
    does = "of one step of a Kaldi system (0.03)"
    parser.add_argument("--step", dest="step_seconds", type=limited["step_seconds"], metavar="SECONDS", help=does)


def add_lexicon(parser: ArgumentParser) -> None:
    parser.add_argument("--model", default="en-us", help="the acoustic model, where no configuration names one")
    add_path(
        parser, "--dictionary", "pronunciations that come before the model's, in CMUdict's, Kaldi's or HTK's layout"
    )


def add_word_source(parser: ArgumentParser) -> None:
    add_path(parser, "--words", "in place of a configuration: an ARPA model, or an OpenFst or SLF word network")
    add_path(parser, "--symbols", "the table of a graph's words, such as Kaldi's words.txt")
    parser.add_argument("--acceptor", action="store_true", help="a text FST has one label on each arc")
    add_lexicon(parser)


def staged_graph_of(options: Namespace, *, wake: bool = False) -> "StagedGraph":
    """Imported only here, since a bundle is decoded without the compiler."""
    from ...toolkit.staged_graph import StagedGraph, load_lexicon, read_words

    if options.config:
        return StagedGraph.of_config(load_config(options.config), options.dictionary, wake=wake)
    lexicon = load_lexicon(options.model, options.dictionary)
    words = read_words(options.words, lexicon, load_symbols(options.symbols), acceptor=options.acceptor)
    return StagedGraph.of_words(words, lexicon, str(options.words))


def add_htk(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--htk-models", type=Path, action="append", metavar="FILE", help="HTK's models in place of ours, as HVite's -H"
    )
    add_path(parser, "--htk-list", "their list; without one, each stands for itself")
    add_path(parser, "--htk-config", "HCopy's settings for audio, and HVite's for contexts")


def htk_models(options: Namespace) -> "HtkModels | None":
    if not options.htk_models:
        if options.htk_list or options.htk_config:
            raise UsageError("--htk-list and --htk-config go with --htk-models")
        return None
    from ...toolkit.htk.system import HtkModels

    return HtkModels.load(options.htk_models, options.htk_list, options.dictionary, options.htk_config)


def add_transcripts(parser: ArgumentParser, levels: tuple[str, ...]) -> None:
    for name, does in (("trn", "NIST transcripts"), ("ctm", "NIST timed labels"), ("mlf", "an HTK master label file")):
        add_path(parser, f"--{name}", f"write {does}")
    parser.add_argument("--level", choices=levels, default="words", help="of the timed labels")


def add_lattices(parser: ArgumentParser) -> None:
    add_path(parser, "--slf", "write an HTK lattice for each input into this folder", "FOLDER")
    add_path(parser, "--kaldi-lattices", "write a Kaldi text archive, and its symbols as FILE.words")
