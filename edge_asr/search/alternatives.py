"""A command's other meanings, from a second search of what the engine remembers. Only those who ask pay for it."""

import math
from dataclasses import replace

from ..binding import toolkit
from ..binding.engine import Engine
from ..events import Alternative, Command, Event, Reason, Rejected, changed_where, later
from ..model.frontend import RATE
from ..model.settings import MEASURES, TESTS
from .decoder import Decoder, Options
from .decoding import Hypothesis
from .graph import Graph

LEAD_IN = 0.3  # Seconds.
MOST_STEPS = 512
LATTICE_BEAM = 25
NO_SENTENCE = (Reason.NO_SPEECH, Reason.TOO_LONG)


class Alternatives:
    def __init__(self, engine: Engine, count: int) -> None:
        own = engine.bundle.search_settings
        options = Options(
            own["beam"] + LATTICE_BEAM / 2, lattice_beam=LATTICE_BEAM, max_active=2000, max_links=300_000,
            grammar_scale=own["grammar_scale"], word_penalty=own["word_penalty"],
        )  # fmt: skip
        self.engine, self.count, self.decoder = engine, count, Decoder(Graph.from_bundle(engine.bundle), options)
        # The engine's own test of a rival says what a nat of margin is worth.
        self.sharpness = engine.bundle.judge_weight(TESTS.index("rival"), MEASURES.index("rival"))

    def _hear_again(self, start: float) -> tuple[float, list[Hypothesis]]:
        """The time at which the second search begins, and the enabled meanings that it finds."""
        costs, first = toolkit.recall(self.engine, max(round((start - LEAD_IN) * RATE), 0), MOST_STEPS)
        decoding, enabled = self.decoder.decode_costs(costs), self.engine.enabled_intents
        found = [] if decoding.partial else decoding.nbest(2 * self.count, "meaning")
        return first / RATE, [one for one in found if one.intent in enabled]

    def added_to(self, event: Event) -> Event:
        if not isinstance(event, Command | Rejected) or getattr(event, "reason", None) in NO_SENTENCE:
            return event
        offset, found = self._hear_again(event.start)
        best, listed = min((one.cost for one in found), default=0), []
        if isinstance(event, Command):
            listed = [Alternative(event.intent, event.slots, event.text, event.confidence)]
            meaning = event.intent, event.slots
            found = [one for one in found if one.text != event.text and (one.intent, one.slots) != meaning]
        for one in found[: self.count - len(listed)]:
            spans = [{"start": word.start, "end": word.end} for word in one.words]
            slots = changed_where(one.slots, spans.__contains__, lambda span: later(span, offset))
            confidence = round(event.confidence * math.exp(self.sharpness * (best - one.cost)), 3)
            listed.append(Alternative(str(one.intent), slots, self.engine.writing.hidden(one.text), confidence))
        return replace(event, alternatives=tuple(listed))
