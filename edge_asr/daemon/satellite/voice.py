"""The exchanges with the Home Assistant that has subscribed: audio up to its pipeline, and replies down."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Coroutine
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

from ...binding import RATE
from ...errors import ActionError
from ..background import spawn, stop
from ..peers import download, one_line
from ..services import Host
from .channel import Channel, api

START_SECONDS = 2
LONGEST_SPEECH = 20  # Home Assistant's own detector gives up after 15.
LONGEST_RUN = 90  # A language model may think for long.
CHUNK_BYTES = 2048
HEARD_ENOUGH = (api.VOICE_ASSISTANT_STT_VAD_END, api.VOICE_ASSISTANT_STT_END)
Audio = AsyncGenerator[bytes, None]

log = logging.getLogger(__name__)


@dataclass
class _Run:
    """One pass through the pipeline, as far as Home Assistant has told of it."""

    after_abort: bool  # The end of the run before may still be on its way.
    accepted: asyncio.Event = field(default_factory=asyncio.Event)
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    wants_audio: bool = True
    error: str | None = None
    url: str | None = None
    goes_on: bool = False

    def end(self, error: str | None = None) -> None:
        self.error, self.wants_audio = self.error or error, False
        self.accepted.set()
        self.ended.set()

    def take(self, event: Any) -> None:
        kind, data = event.event_type, {item.name: item.value for item in event.data}
        if kind == api.VOICE_ASSISTANT_RUN_START:
            self.after_abort = False
        elif kind in HEARD_ENOUGH:
            self.wants_audio = False
        elif kind == api.VOICE_ASSISTANT_INTENT_END:
            self.goes_on = data.get("continue_conversation") == "1"
        elif kind == api.VOICE_ASSISTANT_TTS_END:
            self.url = data.get("url")
            self.end()
        elif kind == api.VOICE_ASSISTANT_ERROR:
            # Another satellite heard the same wake phrase, and that is no fault.
            self.end(None if data.get("code") == "duplicate_wake_up_detected" else data.get("message", "no reason"))
        elif kind == api.VOICE_ASSISTANT_RUN_END and not self.after_abort:
            self.end()


async def _recorded(pcm: bytes) -> Audio:
    yield pcm


class Voice:
    """One exchange goes on at a time, and a new one ends the last."""

    def __init__(self, host: Host, channel: Channel) -> None:
        self._host, self.channel = host, channel
        self._task: asyncio.Task[None] | None = None
        self._run: _Run | None = None
        self._aborted = False
        self._sending = asyncio.Lock()

    def accept(self, response: Any) -> None:
        if self._run and response.error:
            self._run.end("it did not start")
        elif self._run:
            self._run.accepted.set()

    def take(self, event: Any) -> None:
        if self._run:
            self._run.take(event)

    def stream(self, start: float, phrase: str) -> None:
        """What is said from `start` on, as it comes."""
        self._begin(self._converse(self._host.live_audio(start), phrase))

    async def send(self, pcm: bytes) -> None:
        """What was said already. Commands take turns, and each returns as its reply begins."""
        async with self._sending:
            await self.hush()
            self._begin(self._reply(await self._pipeline(_recorded(pcm), "", whole=True)))

    def announce(self, request: Any) -> None:
        self._begin(self._announce(request))

    async def hush(self) -> None:
        await stop(self._task)

    async def close(self) -> None:
        if self._run:
            self._run.end("the connection was lost")
        await self.hush()

    def _begin(self, work: Coroutine[Any, Any, None]) -> None:
        async def after(last: asyncio.Task[None] | None) -> None:
            await stop(last)
            await work

        self._task = spawn(after(self._task))
        self._task.add_done_callback(lambda _: work.close())

    async def _upload(self, run: _Run, audio: Audio, whole: bool) -> None:
        """Live audio ends only at a mute or a gap, and half a command must not be obeyed."""
        sent = 0
        async for pcm in audio:
            if not run.accepted.is_set():  # Or a hung Home Assistant would find a command in its socket much later.
                await asyncio.wait_for(run.accepted.wait(), START_SECONDS)
            if not run.wants_audio:
                return
            for at in range(0, len(pcm), CHUNK_BYTES):
                self.channel.send(api.VoiceAssistantAudio(data=pcm[at : at + CHUNK_BYTES]))
            if (sent := sent + len(pcm)) > LONGEST_SPEECH * 2 * RATE:
                break
        if not run.wants_audio:
            return
        if not whole:
            raise ActionError("a command for Home Assistant was dropped: it was muted, had a gap, or went on too long")
        self.channel.send(api.VoiceAssistantAudio(end=True))

    async def _pipeline(self, audio: Audio, phrase: str, whole: bool = False) -> _Run:
        run = self._run = _Run(self._aborted)
        self.channel.send(api.VoiceAssistantRequest(start=True, wake_word_phrase=phrase))
        try:
            async with asyncio.timeout(LONGEST_RUN):
                async with aclosing(audio):
                    await self._upload(run, audio, whole)
                await run.ended.wait()
        except TimeoutError:
            raise ActionError("Home Assistant does not answer the satellite") from None
        finally:
            if self._run is run:
                self._run, self._aborted = None, not run.ended.is_set()
                if self._aborted:
                    self.channel.send(api.VoiceAssistantRequest(start=False))
        if run.error:
            raise ActionError(f"Home Assistant's pipeline failed: {one_line(run.error)}")
        return run

    async def _play(self, *urls: str) -> bool:
        """Home Assistant waits to be told of the end, however that comes."""
        played = False
        try:
            for sound in [await download(url) for url in urls]:
                if not (played := await self._host.playback.play(sound)):
                    break
        except ActionError as error:
            log.warning("a reply or an announcement was not played: %s", error)
            played = False
        finally:
            self.channel.send(api.VoiceAssistantAnnounceFinished(success=played))
        return played

    async def _reply(self, run: _Run) -> None:
        while run.url and await self._play(run.url) and run.goes_on:
            run = await self._pipeline(self._host.live_audio(), "")

    async def _converse(self, audio: Audio, phrase: str) -> None:
        await self._reply(await self._pipeline(audio, phrase))

    async def _announce(self, request: Any) -> None:
        asked = False
        try:
            asked = await self._play(*filter(None, [request.preannounce_media_id, request.media_id]))
        finally:
            if request.start_conversation and not asked:  # An automation would wait for its answer for ever.
                self.channel.send(api.VoiceAssistantRequest(start=True), api.VoiceAssistantAudio(end=True))
                self._aborted = True
        if request.start_conversation and asked:
            await self._converse(self._host.live_audio(), "")
