"""The arguments of the commands for measuring and tuning."""

from argparse import ArgumentParser
from pathlib import Path

from ..command_table import Commands, number

STAGES = ("G", "LG", "CLG", "HCLG")


def _path(parser: ArgumentParser, name: str, does: str, metavar: str = "FILE") -> None:
    parser.add_argument(name, type=Path, metavar=metavar, help=does)


def _weights(parser: ArgumentParser) -> None:
    parser.add_argument("--grammar-scale", type=number(float, 0, 32), help="multiplies the graph's costs (1)")
    parser.add_argument("--word-penalty", type=number(float, -1000, 1000), help="nats for each word (0)")
    parser.add_argument("--acoustic-scale", type=number(float, 0.001, 100), help="multiplies the acoustic costs (1)")
    parser.add_argument("--nbest", type=number(int, 1, 1000), default=1, metavar="N", help="give the N best results")
    parser.add_argument(
        "--step",
        dest="step_seconds",
        type=number(float, 0.001, 1),
        metavar="SECONDS",
        help="of one step of a Kaldi system (0.03)",
    )


def _lexicon(parser: ArgumentParser) -> None:
    parser.add_argument("--model", default="en-us", help="the acoustic model, where no configuration names one")
    _path(parser, "--dictionary", "pronunciations that come before the model's, in CMUdict's, Kaldi's or HTK's layout")


def _word_source(parser: ArgumentParser) -> None:
    _path(parser, "--words", "in place of a configuration: an ARPA model, or an OpenFst or SLF word network")
    _path(parser, "--symbols", "the table of a graph's words, such as Kaldi's words.txt")
    parser.add_argument("--acceptor", action="store_true", help="a text FST has one label on each arc")
    _lexicon(parser)


def _transcripts(parser: ArgumentParser, levels: tuple[str, ...]) -> None:
    for name, does in (("trn", "NIST transcripts"), ("ctm", "NIST timed labels"), ("mlf", "an HTK master label file")):
        _path(parser, f"--{name}", f"write {does}")
    parser.add_argument("--level", choices=levels, default="words", help="of the timed labels")


def _lattices(parser: ArgumentParser) -> None:
    _path(parser, "--slf", "write an HTK lattice for each input into this folder", "FOLDER")
    _path(parser, "--kaldi-lattices", "write a Kaldi text archive, and its symbols as FILE.words")


def _decode(commands: Commands) -> None:
    decode = commands.add(
        "decode",
        "find the best sentences of many files, with lattices",
        "-c home.yaml *.wav --trn heard.trn",
        config=False,
    )
    decode.add_argument(
        "inputs", nargs="*", type=Path, help="audio, FBANK features, or with --kaldi-graph log likelihoods"
    )
    _path(decode, "--list", "more inputs, one on each line")
    _word_source(decode)
    _path(decode, "--graph", "in place of a configuration: an HCLG from `graph export` or `graph import`")
    _path(decode, "--kaldi-graph", "in place of a configuration: a Kaldi system's HCLG.fst")
    _path(decode, "--kaldi-model", "its final.mdl; without one, an input label is a pdf plus 1")
    _weights(decode)
    decode.add_argument("--distinct", choices=("meaning", "words"), help="what the N best differ in")
    for name, does in (("beam", "(40)"), ("word-beam", "at a word's label (the beam)"), ("lattice-beam", "(20)")):
        decode.add_argument(f"--{name}", type=float, help=f"in nats {does}")
    for name, does in (
        ("max-active", "tokens (7000)"),
        ("min-active", "tokens (20)"),
        ("max-links", "the lattice's pool (1000000)"),
    ):
        decode.add_argument(f"--{name}", type=int, metavar="N", help=does)
    decode.add_argument("--partial", action="store_true", help="give the best path even if it reaches no final state")
    decode.add_argument("--trace", action="store_true", help="add the active tokens and the beam of each step")
    decode.add_argument("-j", "--jobs", type=number(int, 1, 256), help="by default one for each core")
    _transcripts(decode, ("words", "phones", "states"))
    _lattices(decode)


def _align_and_rescore(commands: Commands) -> None:
    align = commands.add(
        "align", "find the times of a text's words, phones or states", 'said.wav --text "lights on" --ctm a.ctm'
    )
    align.add_argument("inputs", nargs="+", type=Path, help="audio or FBANK features")
    text = align.add_mutually_exclusive_group()
    text.add_argument("--text", help="what was said; by default it is in a .txt file beside each input")
    text.add_argument("--transcripts", type=Path, metavar="FILE", help="trn, MLF or Kaldi text, by the inputs' names")
    _lexicon(align)
    _transcripts(align, ("words", "phones", "states"))

    rescore = commands.add("rescore", "weigh lattices anew", "lattices/*.slf --arpa big.arpa --trn heard.trn")
    rescore.add_argument("inputs", nargs="+", type=Path, help="SLF lattices, or Kaldi text archives")
    _path(rescore, "--symbols", "the table of a Kaldi archive's words; by default FILE.words")
    _path(rescore, "--arpa", "this model's costs take the place of the graph's")
    rescore.add_argument(
        "--old-share", type=number(float, -32, 32), default=0, help="of the graph's costs, to keep beside the model's"
    )
    _path(rescore, "--audio", "decode NAME.* in this folder again, within each lattice", "FOLDER")
    _path(rescore, "--reference", "transcripts, for the oracle error")
    _weights(rescore)
    _lexicon(rescore)
    _transcripts(rescore, ("words",))
    _lattices(rescore)


def _score_and_eval(commands: Commands) -> None:
    evaluate = commands.add(
        "eval",
        "measure and tune a configuration on labelled recordings",
        "-c home.yaml labels.csv --report report.html",
        config=True,
    )
    evaluate.add_argument(
        "labels", type=Path, help="CSV or JSON lines: file, and an intent with slots, a wake phrase or neither"
    )
    _path(evaluate, "--noise", "mix this recording in")
    evaluate.add_argument(
        "--snr", type=number(float, -30, 100), default=12, metavar="DB", help="of the speech over that noise (12)"
    )
    evaluate.add_argument("--no-wake", action="store_true", help="the commands were recorded without the wake phrase")
    evaluate.add_argument("--no-sweep", action="store_true", help="measure the settings as they are, and no others")
    _path(evaluate, "--report", "write an HTML page with plots and playable errors")
    evaluate.add_argument(
        "--min-accuracy", type=number(float, 0, 100), metavar="PERCENT", help="exit with 1 below this"
    )
    evaluate.add_argument(
        "--max-false-per-hour", type=number(float, 0, 1e6), metavar="RATE", help="exit with 1 above this"
    )

    score = commands.add("score", "count the errors of transcripts", "said.trn heard.trn")
    score.add_argument("reference", type=Path, help="trn, MLF, CTM or Kaldi text")
    score.add_argument("hypothesis", type=Path)
    score.add_argument("--show", nargs="+", default=[], choices=("alignments", "confusions", "files", "speakers"))
    score.add_argument(
        "--best-of", type=number(int, 1, 10**6), default=1, metavar="N", help="count the best of N alternatives"
    )
    score.add_argument(
        "--same", nargs="+", action="append", default=[], metavar="LABEL", help="these labels are equivalent"
    )
    score.add_argument("--ignore", nargs="+", action="extend", default=[], metavar="LABEL")
    score.add_argument("--case-sensitive", action="store_true")
    _path(score, "--speakers", "Kaldi's utt2spk; by default a name begins with its speaker and - or _")
    score.add_argument("--spot", nargs="*", metavar="KEYWORD", help="add the word-spotting figure of merit")
    score.add_argument(
        "--hours", type=number(float, 1e-6, 1e5), help="of audio, for that; by default up to each last label"
    )
    score.add_argument("--tables", action="store_true", help="print tables, as for a terminal, and not JSON")


def _features_and_graph(commands: Commands) -> None:
    features = commands.add("features", "write the front end's cepstra or bands", "*.wav --format htk -o features")
    features.add_argument("inputs", nargs="*", type=Path, help="audio")
    _path(features, "--list", "more inputs, one on each line")
    features.add_argument("-o", "--output", type=Path, required=True, help="a folder, or for kaldi the archive")
    features.add_argument(
        "--format", choices=("htk", "kaldi", "numpy"), help="by default kaldi for -o FILE.ark, else htk"
    )
    features.add_argument(
        "--kind", type=str.upper, default="MFCC_0_D_A", help="MFCC or FBANK, with any of _0, _D, _A and _Z"
    )
    features.add_argument("--cepstra", type=int, default=12, metavar="N", help="beside c0")

    graph = commands.add(
        "graph", "describe, draw, export or import a graph", "export -c home.yaml --stage LG -o LG.fst", config=False
    )
    graph.add_argument("action", choices=("info", "draw", "export", "import"))
    graph.add_argument("file", nargs="?", type=Path, help="in place of a configuration: an OpenFst file")
    graph.add_argument("--stage", type=str.upper, choices=STAGES, help="to give, or for import that of the file (G)")
    graph.add_argument(
        "--to", type=str.upper, choices=STAGES, default="HCLG", help="for import: the stage to compile on to"
    )
    graph.add_argument("--wake", action="store_true", help="the wake phrases, and not the commands")
    _word_source(graph)
    _path(graph, "--input-symbols", "the table of a graph's phones or units")
    graph.add_argument(
        "--format",
        choices=("vector", "const", "text"),
        default="vector",
        help="text: with FILE.inputs and FILE.words beside it",
    )
    graph.add_argument("-o", "--output", type=Path)


def add_toolkit(commands: Commands) -> None:
    commands.group("measuring and tuning", "edge_asr.cli.toolkit")
    for add in (_score_and_eval, _decode, _align_and_rescore, _features_and_graph):
        add(commands)
