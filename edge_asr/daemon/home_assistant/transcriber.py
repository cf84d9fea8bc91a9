"""Gives wildcards their words, through a Wyoming speech-to-text server. It gets only the wildcards' own audio."""

import re
from contextlib import aclosing

from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop

from ...binding import RATE
from ...errors import MISSHAPEN, ActionError
from ...events import Message, changed_where
from ...graphs.labels import WILDCARD
from ..peers import one_line
from ..service_settings import TranscriberSettings
from ..services import Service
from ..stream import wildcard_spans
from ..wyoming import ask

CHUNK_BYTES = 8192
LONGEST_TEXT = 1000
MARGIN_SECONDS = 0.06  # A word's edge is known to two steps or so.


async def transcribe(settings: TranscriberSettings, pcm: bytes) -> str:
    chunks = (AudioChunk(RATE, 2, 1, pcm[at : at + CHUNK_BYTES]) for at in range(0, len(pcm), CHUNK_BYTES))
    where = f"the transcriber on {settings.host}, port {settings.port}"
    events = (part.event() for part in (Transcribe(language="en"), AudioStart(RATE, 2, 1), *chunks, AudioStop()))
    try:
        async with aclosing(ask(settings.host, settings.port, *events)) as answers:
            async for event in answers:
                if Transcript.is_type(event.type):
                    # Such servers write whole sentences, with a full stop.
                    return " ".join(one_line(Transcript.from_event(event).text, LONGEST_TEXT).split()).strip(" .,!?")
    except (ConnectionResetError, BrokenPipeError, EOFError, *MISSHAPEN):
        pass
    except OSError:
        raise ActionError(f"{where} cannot be reached") from None
    raise ActionError(f"{where} gave no transcript")


def _filled(text: str, words: list[str]) -> str:
    remaining = iter(words)
    return re.sub(re.escape(WILDCARD), lambda found: next(remaining, found[0]), text)


class Transcriber(Service):
    def completes(self, command: Message) -> bool:
        return WILDCARD in command["text"].split()

    async def complete(self, command: Message) -> Message:
        spans = wildcard_spans(command)
        sounds = [self.host.audio(span["start"] - MARGIN_SECONDS, span["end"] + MARGIN_SECONDS) for span in spans]
        said = [await transcribe(self.settings, pcm) for pcm in sounds]
        if not all(said):
            raise ActionError("the transcriber heard no words")
        return {
            **command,
            "slots": changed_where(command["slots"], spans.__contains__, lambda span: said[spans.index(span)]),
            **{key: _filled(command[key], said) for key in ("text", "written")},
        }
