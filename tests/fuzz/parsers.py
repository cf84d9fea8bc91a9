"""Each parser with what a command would do next, and valid files to start from. Only an EdgeAsrError may come out."""

import io
import struct
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

from edge_asr import EdgeAsrError
from edge_asr.compiler.acceptor import optimised
from edge_asr.formats import arpa, htk, matrices, openfst, slf, transcripts
from edge_asr.formats.dictionary import read_dictionary
from edge_asr.formats.htk_models import ModelSet, read_definitions
from edge_asr.formats.kaldi_lattice import read_kaldi_lattices, text_kaldi_lattice
from edge_asr.lang.en.sounds import PHONES
from edge_asr.toolkit import Decoder, Graph, Options
from edge_asr.toolkit.exchange import from_fst
from edge_asr.toolkit.graph_facts import drawing, graph_facts
from edge_asr.toolkit.htk import features
from edge_asr.toolkit.htk.system import HtkModels, HtkSystem
from edge_asr.toolkit.inputs import Input
from edge_asr.toolkit.lattices import nbest, oracle_errors, with_model, word_lattice
from edge_asr.toolkit.scoring.comparison import Rules, compare, paired
from edge_asr.toolkit.scoring.words import figures
from edge_asr.toolkit.staged_graph import arcs_graph, ngram_graph

ARPA = (
    b"\\data\\\nngram 1=4\nngram 2=2\n\\1-grams:\n-99 <s> -1\n-1 a -0.5\n-1 b\n-1 </s>\n"
    b"\\2-grams:\n-1 a b\n-.5 <s> a\n\\end\\\n"
)
SLF = (
    b'UTTERANCE=u base=10 lmscale=2 wdpenalty=-1\nN=3 L=3\nI=0 t=0\nI=1 W=b\nI=2 t=1\nJ=0 S=0 E=1 W="a" a=-1 '
    b"l=-2\nJ=1 S=1 E=2\nJ=2 S=0 E=2 W=b\n"
)
KALDI = b"u\n0 1 1 1,2,3_4\n1 2 5 2 0.5,1\n0 2 0\n2 0,0,\n\n"
BINARY = (
    b"u " + openfst.MAGIC + b"\6\0\0\0vector\x10\0\0\0compactlattice44"
    + struct.pack("<iiQqqq ffiq iiffiii ffiq", 2, 0, 0, 0, 2, 1, np.inf, np.inf, 0, 1, 1, 1, 1, 2, 1, 7, 1, 0, 0, 0, 0)
)  # fmt: skip
TRANSCRIPTS = [
    b"a { b / (c) / @ } d (u-1)\nb (v)\n\0a b, <s> (u-1)",
    b"u A anna 0.5 2 <o> a {b/c}\nu A ben 2 3 d\0"
    b"u A 0.6 0.2 a 0.9\nu A * * <ALT_BEGIN>\nu A 2.1 1 b\nu A * * <ALT_END>",
    b'u A 0.6 0.2 a\nu B 1.5 1 b\0#!MLF!#\n"*/u.rec"\n0 10 a -1\n///\nb\n.',
]
ROWS = [
    matrices.kaldi_bytes("u", np.ones((2, 2))) + b"v [ 1 2\n3 4 ]\n",
    b"u \0BCM " + struct.pack("<ffii4H", 0, 1, 2, 1, 0, 9, 99, 999) + b"\1\xf0v \0BCM2 "
    + struct.pack("<ffiiH", 0, 1, 1, 1, 5),
    struct.pack(">iiHH4f4h", 6, 100_000, 4, 0o22006, 1, 2, 0, 1, 1, 2, 3, 4),
]  # fmt: skip
TEE = struct.pack(">9f", 0, 0.5, 0.5, 0, 0.5, 0.5, 0, 0, 0)
# Models, their list, a dictionary, a network and a configuration.
SYSTEM = b"""~o <VecSize> 1 <USER> ~s "s" <NumMixes> 2 <Mixture> 1 .5 <Mean> 1 0 <Variance> 1 1 <Mixture> 2 .5
<Mean> 1 1 <Variance> 1 2 <GConst> 1 ~h "a" <BeginHMM> <NumStates> 3 <State> 2 ~s "s" <TransP> 3 0 1 0 0 .5 .5 0 0 0
<EndHMM> ~h "sp" :\0:\4\0\3:\x0f\0\2~s "s":\x1b\0\3""" + TEE + b""":\2|a\nsp\na+a a\na-a a\na-a+a a|A [x] 0.5 a sp
B a a|I=0\nI=1 W=A\nI=2 W=B\nI=3\nJ=0 S=0 E=1\nJ=1 S=1 E=2 l=-1\nJ=2 S=2 E=1
J=3 S=2 E=3|FORCECXTEXP = T\nHNET: ALLOWXWRDEXP = T"""  # fmt: skip
FST = b"0 1 AA a 0.5\n1 1 B <eps>\n1 2 <eps> @value:x=1\n2 0 SIL b\n2 3 #0 @intent:i\n3 1\n"
MODEL, LATTICE = arpa.read_arpa(ARPA, ""), slf.read_slf(SLF, "")


def use_lattice(lattice, model):
    slf.text_slf(lattice), text_kaldi_lattice(lattice, {"<eps>": 0}), oracle_errors(lattice, ["a"])
    nbest(lattice, 3)
    nbest(with_model(lattice, model), 3)


def lattices(content):
    if b"=" not in content or b"\0" in content:
        for lattice in read_kaldi_lattices(content, "", {1: "a", 2: "b"}, 0.03):
            use_lattice(lattice, MODEL)
        return
    network = slf.read_network(content, "")
    with suppress(EdgeAsrError):
        arcs_graph(network.spoken_arcs, network.start, network.end, "")
    use_lattice(slf.read_slf(content, ""), MODEL)


def ngrams(content):
    ngram_graph(model := arpa.read_arpa(content, ""), model.vocabulary)
    use_lattice(LATTICE, model)


def graphs(content):
    fst = openfst.read_fst(content, "")
    graph_facts(fst), drawing(fst), openfst.text_fst(fst), openfst.binary_fst(fst, "vector")
    with suppress(EdgeAsrError):
        optimised(from_fst(fst, ("G", "LG", "CLG")[len(content) % 3], "", PHONES))
    graph = Graph.from_fst(fst, "")
    decoding = Decoder(graph, Options(lattice_beam=9, max_links=200)).decode(np.zeros((5, graph.n_columns)))
    decoding.nbest(3, "meaning"), word_lattice(decoding, "")


def texts(content):
    said, heard = (Rules().apply(transcripts.parse_turns(part, "")) for part in content.partition(b"\0")[::2])
    figures(list(compare(paired(said, heard), 2, {})))
    [transcripts.spoken(turn.words) for turn in said]


def rows(content):
    with suppress(EdgeAsrError):
        list(matrices.kaldi_matrices(io.BytesIO(content), ""))
    features.converted(htk.read_parameters(content, ""), htk.ParameterKind.named("MFCC_D_Z"), htk.Configuration(), "")


def models(content):
    definitions, listing, words, network, settings = (content + b"||||").split(b"|")[:5]
    read_definitions(found := ModelSet(), definitions, "")
    loaded = HtkModels(found, (listing, ""), list(read_dictionary(words, "")), htk.Configuration(settings, ""))
    network = slf.read_network(network, "")
    system = HtkSystem(loaded, network.arcs, network.start, network.end, "")
    frames = Input("", Path(), content=htk.Parameters(np.linspace([-1e30] * found.n_values, 1, 6, dtype=np.float32)))
    decoding = system.decode(Decoder(system.graph, Options(lattice_beam=9, max_links=500)), frames)
    system.segments(decoding.best, "states"), word_lattice(decoding, "")


SEEDS = {
    texts: TRANSCRIPTS,
    rows: ROWS,
    models: [SYSTEM],
    lattices: [SLF, b"# Lattice generated by PocketSphinx\n" + SLF, KALDI, BINARY],
    ngrams: [ARPA],
    graphs: [FST, *(openfst.binary_fst(openfst.read_fst(FST, ""), kind) for kind in ("vector", "const"))],
}


def main():
    import atheris

    (parse,) = [function for function in SEEDS if function.__name__ == sys.argv[1]]
    (corpus := Path(sys.argv[1])).mkdir(exist_ok=True)
    for number, seed in enumerate(SEEDS[parse]):
        (corpus / f"seed-{number}").write_bytes(seed)

    def one(content):
        with suppress(EdgeAsrError):
            parse(content)

    atheris.Setup(sys.argv, one)
    atheris.Fuzz()
