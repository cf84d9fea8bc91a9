"""edge-asr align said.wav --text "lights on" --ctm a.ctm

Find the times of a text's words, phones or states.
Help: measuring and tuning, 4
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...errors import UsageError
from ...toolkit.inputs import Input, Texts, named_inputs, opened
from ..output import show
from .arguments import add_htk, add_inputs, add_lexicon, add_transcripts, htk_models
from .results import for_each, hypothesis_row, segment_rows, writers


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser, "audio or features")
    text = parser.add_mutually_exclusive_group()
    text.add_argument("--text", help="what was said; by default it is in a .txt file beside each input")
    text.add_argument("--transcripts", type=Path, metavar="FILE", help="trn, MLF or Kaldi text, by the inputs' names")
    add_lexicon(parser)
    add_htk(parser)
    add_transcripts(parser, ("words", "phones", "states"))


def run(options: Namespace) -> int:
    inputs, texts = named_inputs(options.inputs, options.list), Texts(options.transcripts)
    if models := htk_models(options):
        align = models.align
    else:
        from ...toolkit.alignment import Aligner  # HTK's models need no compiler.
        from ...toolkit.staged_graph import load_lexicon

        align = Aligner(load_lexicon(options.model, options.dictionary)).align
    with writers(options, (one.path for one in inputs)) as files:

        def one(item: Input) -> None:
            text = " ".join(texts.of(item.name, item.path)) if options.text is None else options.text
            segments = (aligned := align(item, text, options.level)).segments
            row = {"event": "aligned", "name": item.name, "source": str(item.path), "fits": not aligned.misfit}
            row |= {**hypothesis_row(aligned.found), options.level: segment_rows(segments)}
            show(row, [item.name, *(f"{s.start:8.2f} {s.end:8.2f}  {s.text:12} {' '.join(s.above)}" for s in segments)])
            if aligned.misfit:
                raise UsageError(f"{item.name}: {aligned.misfit}")
            files.hypotheses(item.name, [aligned.found], lambda _: segments)

        return for_each(opened(inputs), one, len(inputs))
