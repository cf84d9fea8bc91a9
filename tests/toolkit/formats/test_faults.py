"""A malformed or cyclic file gets an error that names the line or the field."""

import gzip
import struct

import numpy as np
import pytest

from edge_asr import FormatError
from edge_asr.formats import matrices, openfst
from edge_asr.formats.htk import quoted, unquoted
from edge_asr.formats.kaldi_model import read_pdfs
from edge_asr.formats.transcripts import read_transcripts
from edge_asr.toolkit import staged_graph
from edge_asr.toolkit.lattices import read_lattices

NODES = "I=0\nI=1\nI=2\nI=3\n"
ARPA = "\\data\\\nngram 1=2\nngram 2=1\n\\1-grams:\n-1 a -1\n-1 </s>\n\\2-grams:\n-1 a a\n\\end\\\n"
FST = openfst.binary_fst(openfst.read_fst(b"0 1 a a\n1", ""), "const")
MATRIX = matrices.kaldi_bytes("u", np.ones((3, 4)))


def lattices(path):
    return list(read_lattices(path, {0: "<eps>", 1: "a"}, 0.03))


def read_words(path):
    return staged_graph.read_words(path, None)


def archive(path):
    return list(matrices.read_matrices(path))


CASES = [
    (lattices, "a.slf", NODES + "J=0 S=0 E=1\nJ=1 S=1 E=2\nJ=2 S=2 E=1\nJ=3 S=2 E=3", "line [67]: .*cycle"),
    (lattices, "a.slf", NODES + "J=0 S=0 E=9", "line 5: there is no node 9"),
    (lattices, "a.slf", NODES + "J=0 S=0 E=1 a=nan", "line 5: a= must be a number"),
    (lattices, "a.slf", NODES + "J=0 E=1", "line 5: S= must be"),
    (lattices, "a.slf", "N=4 L=2\n" + NODES + "J=0 S=0 E=1", "line 1: L=2, but the file has 1"),
    (lattices, "a.slf", NODES + "J=0 S=0 E=1\nJ=1 S=0 E=2", "exactly one node must be the end"),
    (lattices, "a.slf", NODES + "J=0 S=0 E=1 word", "line 5: a field is written name=value"),
    (lattices, "a.lat", "u\n0 1 1 0,0,\n1 1 1 0,0,\n1", "line 3: .*cycle"),
    (lattices, "a.lat", "u\n0 1 7 0,0,1\n1", "line 2: word 7 is not in"),
    (lattices, "a.lat", "u\n0 1 1 x,0,\n1", "line 2: a cost must be"),
    (lattices, "a.lat", "u\n0 1 1 0,0,", "no path"),
    (lattices, "a.slf", "", "holds no lattice"),
    (read_words, "a.txt", "turn\non", "is none of these"),
    (lattices, "a.lat", b"u " + FST, "is no lattice"),
    (lattices, "a.lat", b"u \0B\1", "byte 0: a key and a lattice"),
    (read_words, "a.arpa", ARPA.replace("-1 a a", "x a a"), "line 8: a log probability must be"),
    (read_words, "a.arpa", ARPA.replace("-1 a a", "-1 a b"), "line 8: 'b' is not among"),
    (read_words, "a.arpa", ARPA.replace("1=2", "1=3"), "line 7: the header promises 3"),
    (read_words, "a.arpa", ARPA.replace("\\end\\", ""), "cut short"),
    (read_words, "a.arpa.gz", ARPA, "cannot read"),
    (read_words, "a.txt", "0 1 a a\n1 2 <eps> <eps>\n2 1 <eps> <eps>\n2", "state [12] lies on a cycle"),
    (read_words, "a.txt", "0 1 a a\n1 x b b", "line 2: a state must be"),
    (read_words, "a.txt", "0 1 1 1\n1", "give its symbol tables"),
    (read_words, "a.txt", b"0 1 a a\n1 2 caf\xe9 a", "line 2: this is not UTF-8"),
    (read_words, "a.fst", FST[:-5], "too short for 1 arcs"),
    (read_words, "a.fst", FST[:-4] + struct.pack("<i", 99), "an arc of state 0 leads to no state"),
    (read_words, "a.fst", FST[:-8] + struct.pack("<fi", np.nan, 1), "cost that is no number"),
    (read_words, "a.fst", FST[:49] + struct.pack("<q", 2**60) + FST[57:], "too short for"),
    (read_words, "a.fst", FST.replace(b"standard", b"tropical"), "standard arcs"),
    (archive, "a.ark", MATRIX[:-1], "'u' should have 3 rows of 4"),
    (archive, "a.ark", MATRIX.replace(b"FM", b"FV"), "is no matrix"),
    (archive, "a.ark", MATRIX.replace(b"FM", b"CM"), "cut short or too large"),
    (archive, "a.ark", "u [\n1 2\n3 ]", "'u' is no matrix"),
    (archive, "a.htk", b"\0\0\0\x09" + b"\0\0\0\1\0\4\0\7", "its header does not describe"),
    (archive, "a.npy", b"\x93NUMPY", "no NumPy array"),
    (read_transcripts, "a.trn", "go (a)\nstop", "line 2: a trn line ends"),
    (read_transcripts, "a.mlf", '#!MLF!#\n"a.lab"\ngo\n"b.lab"\n.', "line 4: the labels before"),
    (read_transcripts, "a.trn", "go { a / b (a)", "line 1: a choice is not"),
    (read_transcripts, "a.stm", "a 1 anna 0", "line 1: an STM line"),
    (read_transcripts, "a.ctm", "a 1 x 1 go", "line 1: a time"),
    (lambda path: read_pdfs(path.read_bytes(), "a"), "a.mdl", "<TransitionModel> </TransitionModel>", "whole Kaldi"),
]


@pytest.mark.parametrize(("read", "name", "content", "message"), CASES, ids=[case[3][:30] for case in CASES])
def test_a_fault_is_named(tmp_path, read, name, content, message):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(FormatError, match=message):
        read(tmp_path / name)


def test_htk_names_come_back_as_they_were():
    for name in ("'em", 'a "b" c', "back\\slash", "café"):
        assert " " not in quoted(name) and unquoted(quoted(name)) == name
    assert unquoted(r"caf\303\251") == "café" and unquoted('"a b"') == "a b"


def test_an_empty_lattice_loses_no_other(tmp_path, caplog):
    (tmp_path / "a.lat").write_text("u\n\nv\n0 1 1 0,0,\n1\n")
    assert [one.name for one in lattices(tmp_path / "a.lat")] == ["v"] and "'u' is empty" in caplog.text


def test_long_comments_and_a_suffix_in_capitals_hide_no_lattice(tmp_path):
    (tmp_path / "a.GZ").write_bytes(gzip.compress(b"# note\n" * 1000 + b"I=0\nI=1\nJ=0 S=0 E=1 W=a"))
    assert lattices(tmp_path / "a.GZ")[0].arcs[0].word == "a"
