"""Follow typed words or units through a graph, and fold the tags on the way, as the C engine does."""

import json

from edge_asr.graphs.labels import Kind, Operation


def fold(tags):
    slots, total, group = {}, 0, 0
    for operation, slot, operand in tags:
        if operation == Operation.ADD:
            group += operand
        elif operation == Operation.MULTIPLY:
            total, group = total + group * operand, 0
        elif operation == Operation.NUMBER:
            slots[slot], total, group = (total + group) * operand / 10**6, 0, 0
        elif operation == Operation.VALUE or slot not in slots:
            slots[slot] = json.loads(operand)
    return slots


def paths(graph, kind, inputs):
    """For each complete path whose labels of `kind` are `inputs`: its other labels, each with its place."""
    stack, found = [(graph.start, 0, ())], []
    while stack:
        state, place, passed = stack.pop()
        if state in graph.finals and place == len(inputs):
            found.append(passed)
        for label, _, target in graph.arcs[state]:
            if label.kind != kind:
                stack.append((target, place, (*passed, (label, place))))
            elif place < len(inputs) and label.value == inputs[place]:
                stack.append((target, place + 1, passed))
    return found


def meanings(graph, sentence):
    """Intent numbers and slots, the first intent first."""
    found = [[label for label, _ in path] for path in paths(graph, Kind.WORD, sentence.split())]
    return sorted(((path[-1].value, fold(label.value for label in path[:-1])) for path in found), key=lambda m: m[0])


def sentences(graph, state=None):
    state = graph.start if state is None else state
    if state in graph.finals:
        yield ()
    for label, _, target in graph.arcs[state]:
        for rest in sentences(graph, target):
            yield (label.value, *rest) if label.kind == Kind.WORD else rest
