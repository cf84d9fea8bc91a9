"""edge-asr rescore lattices/*.slf --arpa big.arpa --trn heard.trn

Weigh lattices anew.
Help: measuring and tuning, 5
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import replace
from pathlib import Path

from ...formats.arpa import read_arpa
from ...formats.lattice import Lattice, Scales
from ...formats.reading import read_bytes
from ...model.frontend import STEP_SECONDS
from ...search.graph import load_symbols
from ...toolkit import lattices
from ...toolkit.inputs import Texts
from ...toolkit.scoring.words import percent
from ..arguments import number
from ..output import show
from .arguments import add_lattices, add_lexicon, add_path, add_transcripts, add_weights, given
from .results import WORDS, beside, for_each, hypothesis_row, writers


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, help="SLF lattices, or Kaldi archives")
    add_path(parser, "--symbols", "the table of a Kaldi archive's words; by default FILE.words")
    add_path(parser, "--arpa", "this model's costs take the place of the graph's")
    parser.add_argument(
        "--old-share", type=number(float, -32, 32), default=0, help="of the graph's costs, to keep beside the model's"
    )
    add_path(parser, "--audio", "decode NAME.* in this folder again, within each lattice", "FOLDER")
    add_path(parser, "--reference", "transcripts, for the oracle error")
    add_weights(parser)
    add_lexicon(parser)
    add_transcripts(parser, ("words",))
    add_lattices(parser)


def run(options: Namespace) -> int:
    model = read_arpa(read_bytes(options.arpa), str(options.arpa)) if options.arpa else None
    references, oracle, aligner = Texts(options.reference), Counter[str](), None
    if options.audio:
        from ...toolkit.alignment import Aligner  # The rest needs no compiler.
        from ...toolkit.staged_graph import load_lexicon

        aligner = Aligner(load_lexicon(options.model, options.dictionary))
    shared_symbols, status = load_symbols(options.symbols), []
    with writers(options) as files:

        def rescore(lattice: Lattice) -> None:
            lattice = replace(lattice, scales=lattice.scales._replace(**given(options, Scales._fields)))
            lattice = lattices.with_model(lattice, model, options.old_share) if model else lattice
            lattice = aligner.decoded_again(lattice, options.audio) if aligner else lattice
            found = lattices.nbest(lattice, options.nbest)
            row = {"event": "rescored", "name": lattice.name, **hypothesis_row(found[0])}
            if options.nbest > 1:
                row["alternatives"] = list(map(hypothesis_row, found))
            if options.reference:
                said = references.of(lattice.name, options.reference)
                row["oracle_errors"] = errors = lattices.oracle_errors(lattice, said)
                oracle.update(errors=errors, words=len(said))
            show(row, [lattice.name, *(f"  {one.text}  ({one.cost:.1f})" for one in found)])
            files.hypotheses(lattice.name, found)
            files.lattice(lattice)

        def read(path: Path) -> None:
            symbols = shared_symbols or load_symbols(table if (table := beside(path, WORDS)).exists() else None)
            found = lattices.read_lattices(path, symbols, options.step_seconds or STEP_SECONDS)
            status.append(for_each(found, rescore))

        status.append(for_each(options.inputs, read, len(options.inputs)))
    if oracle["words"]:
        rate = percent(oracle["errors"], oracle["words"])
        line = f"oracle error: {rate}%, {oracle['errors']} in {oracle['words']} words"
        show({"event": "oracle", **oracle, "wer": rate}, [line])
    return max(status)
