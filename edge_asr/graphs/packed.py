"""The layout of a bundle's graphs and tags, as in csrc/search/graph.h and csrc/bundle/bundle.h."""

import numpy as np

NOT_FINAL = 0x7FFF
KIND_SHIFT = 28
HEADER = np.dtype([("n_states", "<u4"), ("n_arcs", "<u4"), ("start", "<u4"), ("reserved", "<u4")])
STATE = np.dtype([("first_arc", "<u4"), ("n_epsilon", "<u2"), ("final_cost", "<i2")])
ARC = np.dtype([("next_and_kind", "<u4"), ("label", "<u2"), ("cost", "<i2")])
TAG = np.dtype([("operation", "<u2"), ("slot", "<u2"), ("operand", "<i4")])
