"""Our graph and scores, as a Kaldi system would have them."""

import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge_asr.binding.bundle import Bundle
from edge_asr.bundle_cache import open_bundle
from edge_asr.config.file import load_config
from edge_asr.formats import openfst
from edge_asr.formats.matrices import kaldi_bytes
from edge_asr.graphs.labels import NAT
from edge_asr.toolkit.acoustics import Acoustics
from edge_asr.toolkit.staged_graph import StagedGraph


def tool(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def transition_model(n_pdfs):
    """A phone of one state for each pdf, so transition ids 2n + 1 and 2n + 2 read pdf n."""
    phones = " ".join(str(n + 1) for n in range(n_pdfs))
    return (
        f"<TransitionModel> <Topology> <TopologyEntry> <ForPhones> {phones} </ForPhones>\n"
        "<State> 0 <PdfClass> 0 <Transition> 0 0.5 <Transition> 1 0.5 </State> <State> 1 </State>\n"
        f"</TopologyEntry> </Topology> <Triples> {n_pdfs}\n"
        f"{''.join(f'{n + 1} 0 {n} ' for n in range(n_pdfs))}</Triples>\n"
        f"<LogProbs> [ 0 {'-0.693 ' * 2 * n_pdfs}] </LogProbs> </TransitionModel>\n"
    )


def write_system(folder: Path, config: Path, recordings):
    """HCLG.fst, words.txt, final.mdl and scores.ark. Only words are outputs."""
    loaded = load_config(config)
    fst, acoustics = StagedGraph.of_config(loaded).at("HCLG").as_fst(), Acoustics(bundle := open_bundle(loaded))
    assert isinstance(bundle, Bundle)
    arcs, words = fst.arcs.copy(), {n: word for n, word in fst.output_symbols.items() if not word.startswith("@")}
    arcs["input"] = np.where(arcs["input"] > 0, 2 * arcs["input"] - (arcs["target"] == fst.sources), 0)
    arcs["output"] *= np.isin(arcs["output"], list(words))
    (folder / "HCLG.fst").write_bytes(
        openfst.binary_fst(replace(fst, arcs=arcs, input_symbols=None, output_symbols=None), "const")
    )
    (folder / "words.txt").write_text(openfst.text_symbols(words))
    (folder / "text.mdl").write_text(transition_model(len(acoustics.phone_states)))
    tool("copy-transition-model", "text.mdl", "final.mdl", cwd=folder)
    with (folder / "scores.ark").open("wb") as file:
        for number, pcm in enumerate(recordings):
            file.write(kaldi_bytes(f"order{number:03}", acoustics.costs(pcm) / -NAT))
