"""Decoding, aligning, rescoring and graph tools. The daemon and a running bundle import nothing from here."""

from .acoustics import Acoustics
from .decoder import Decoder, Options
from .decoding import Decoding, Hypothesis
from .graph import Graph

__all__ = ["Acoustics", "Decoder", "Decoding", "Graph", "Hypothesis", "Options"]
