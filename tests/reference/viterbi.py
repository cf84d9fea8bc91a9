"""Exhaustive search over every state at every step, with nothing pruned and nothing shared."""

from edge_asr.graphs.labels import Kind


def _closed(graph, paths, step, scale, word_penalty):
    waiting = list(paths.items())
    while waiting:
        (state, meaning), (cost, labels) = waiting.pop()
        for label, arc_cost, target in graph.arcs[state]:
            if label.kind != Kind.UNIT:
                total = cost + scale * arc_cost + word_penalty * (label.kind == Kind.WORD)
                key = (target, meaning if label.kind == Kind.WORD else (*meaning, label.value))
                if key not in paths or total < paths[key][0]:
                    paths[key] = (total, (*labels, (label.kind, label.value, step)))
                    waiting.append((key, paths[key]))
    return paths


def best_paths(graph, costs, scale=1, word_penalty=0, keep_meanings=False):
    """The cost of the best path to anywhere; and (cost, labels with their steps) of complete paths, cheapest first.

    With `keep_meanings` there is a complete path for each sequence of tags.
    """
    paths = _closed(graph, {(graph.start, ()): (0, ())}, 0, scale, word_penalty)
    for step, step_costs in enumerate(costs, 1):
        moved = {}
        for (state, meaning), (cost, labels) in paths.items():
            for label, arc_cost, target in graph.arcs[state]:
                if label.kind == Kind.UNIT:
                    key = (target, meaning if keep_meanings else ())
                    offer = (cost + scale * arc_cost + int(step_costs[label.value]), labels)
                    moved[key] = min(offer, moved.get(key, offer))
        paths = _closed(graph, moved, step, scale, word_penalty)
    complete = {}
    for (state, meaning), (cost, labels) in paths.items():
        if state in graph.finals:
            offer = (cost + scale * graph.finals[state], labels)
            complete[meaning] = min(offer, complete.get(meaning, offer))
    return min((cost for cost, _ in paths.values()), default=None), sorted(complete.values())
