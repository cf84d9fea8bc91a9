"""Every path of a weighted transducer or acceptor, one by one."""

import math


def best_by_words(fst, costs, scale=1, word_penalty=0):
    """For each sequence of words on a complete path through all the steps, its least cost."""
    found, stack = {}, [(fst.start, 0, (), 0.0)]
    while stack:
        state, step, words, so_far = stack.pop()
        if step == len(costs) and fst.finals[state] != math.inf:
            found[" ".join(words)] = min(
                so_far + scale * float(fst.finals[state]), found.get(" ".join(words), math.inf)
            )
        for sound, output, cost, target in fst.arcs[fst.sources == state].tolist():
            if not sound or step < len(costs):
                total = so_far + scale * cost + word_penalty * bool(output) + (costs[step][sound - 1] if sound else 0)
                stack.append(
                    (target, step + bool(sound), (*words, fst.output_symbols[output]) if output else words, total)
                )
    return found


def weighted_language(graph, longest):
    """For each sequence of up to `longest` labels that an acceptor takes, without their costs: its least cost."""
    found, stack, rows = {}, [(graph.start, (), 0)], [[] for _ in range(graph.n_states)]
    for source, *rest in graph.rows.tolist():
        rows[source].append(rest)
    while stack:
        state, labels, so_far = stack.pop()
        if state in graph.finals:
            found[labels] = min(so_far + graph.finals[state], found.get(labels, math.inf))
        for symbol, cost, target in rows[state]:
            if not symbol:
                stack.append((target, labels, so_far + cost))
            elif len(labels) < longest:
                label = graph.labels[symbol - 1]
                stack.append((target, (*labels, label[:2]), so_far + cost + label.cost))
    return found
