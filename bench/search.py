"""The toolkit's search beside Kaldi's on one HCLG, and what pushing and minimizing give."""

import resource
import time
from argparse import Namespace
from collections.abc import Callable
from itertools import islice, product
from pathlib import Path

import numpy as np

from edge_asr.bundle_cache import open_bundle
from edge_asr.compiler.context_graph import context_graph
from edge_asr.compiler.phone_graph import phone_graph, pushed
from edge_asr.compiler.unit_graph import unit_graph
from edge_asr.config.file import load_config
from edge_asr.formats.matrices import read_matrices
from edge_asr.toolkit import Acoustics, Decoder, Graph, Options
from edge_asr.toolkit.exchange import as_fst
from edge_asr.toolkit.staged_graph import StagedGraph
from tests.toolkit.kaldi import tool, write_system

from .recordings import Pcm, noisy_orders
from .targets import Targets

BEAM, LATTICE_BEAM, MAX_ACTIVE, MIN_ACTIVE = 40, 10, 7000, 20
RUNS = 3


def _least_cpu(work: Callable[[], object]) -> float:
    def spent() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def once() -> float:
        began = spent()
        work()
        return spent() - began

    return min(once() for _ in range(RUNS))


def _beside_kaldi(config: Path, clips: list[Pcm], folder: Path) -> Targets:
    """Kaldi's time leaves out what it takes with a beam of almost nothing: starting, and reading the scores."""
    write_system(folder, config, clips)
    graph = Graph.from_kaldi(folder / "HCLG.fst", folder / "final.mdl", folder / "words.txt")
    scores = [found.matrix for _, found in read_matrices(folder / "scores.ark")]
    same = ("--acoustic-scale=1", f"--beam={BEAM}", f"--max-active={MAX_ACTIVE}", f"--min-active={MIN_ACTIVE}")

    def theirs(program: str, *options: str) -> float:
        return _least_cpu(
            lambda: tool(program, *options, "final.mdl", "HCLG.fst", "ark:scores.ark", "ark:/dev/null", cwd=folder)
        )

    def ours(lattice_beam: float) -> float:
        decoder = Decoder(graph, Options(BEAM, lattice_beam=lattice_beam, max_active=MAX_ACTIVE, min_active=MIN_ACTIVE))
        return _least_cpu(lambda: [decoder.decode(matrix).best for matrix in scores])

    reading = theirs("decode-faster-mapped", "--beam=0.001", "--min-active=0", "--max-active=2")
    lattices = (f"--lattice-beam={LATTICE_BEAM}", "--determinize-lattice=false")
    pairs = {
        "decode-faster-mapped": (ours(0), theirs("decode-faster-mapped", *same) - reading),
        "latgen-faster-mapped": (ours(LATTICE_BEAM), theirs("latgen-faster-mapped", *same, *lattices) - reading),
    }
    for name, (own, other) in pairs.items():
        print(f"{len(clips)} orders: {own:.2f} s, and {name} {other:.2f} s")
    return [(f"time, as a share of {name}'s", own / other, 0.5) for name, (own, other) in pairs.items()]


def _optimisations(config: Path, clips: list[Pcm]) -> None:
    language, acoustics = StagedGraph.of_config(load_config(config)), Acoustics(open_bundle(load_config(config)))
    model = language.lexicon.model
    phones = phone_graph(language.graph, language.lexicon)
    costs = list(map(acoustics.costs, clips))
    for pushing, minimal in product((False, True), repeat=2):
        contexts = context_graph(pushed(phones) if pushing else phones)
        units = unit_graph(contexts, model.weights, model.settings.costs, wake=False, minimal=minimal)
        graph = Graph.from_fst(as_fst(units, "HCLG", list(language.intents)), "HCLG")
        exact = [Decoder(graph, Options(beam=4 * BEAM)).decode_costs(rows).best.cost for rows in costs]
        found = [Decoder(graph, Options(beam=BEAM)).decode_costs(rows) for rows in costs]
        lost = sum(one.best.cost != cost for one, cost in zip(found, exact, strict=True))
        print(f"pushed {pushing!s:5}, minimized {minimal!s:5}: {units.n_states} states, {len(units.rows)} arcs, "
              f"{np.mean([one.mean_active for one in found]):.0f} tokens, {lost} best paths lost")  # fmt: skip


def measure(options: Namespace, scratch: Path) -> Targets:
    config = options.recordings / "orders.yaml"
    clips = [pcm for _, pcm in islice(noisy_orders(options.recordings), 100)]
    _optimisations(config, clips)
    return _beside_kaldi(config, clips, scratch)
