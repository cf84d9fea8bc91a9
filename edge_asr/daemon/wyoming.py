"""Wyoming: wake words and speech-to-text, with an engine for each connection; and requests to other servers."""

import asyncio
import ipaddress
import re
import socket
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from importlib.metadata import version
from types import SimpleNamespace
from typing import Any, cast

from wyoming.asr import Transcript
from wyoming.audio import AudioChunk
from wyoming.error import Error
from wyoming.event import Event, async_read_event, async_write_event
from wyoming.info import AsrModel, AsrProgram, Attribution, Info, WakeModel, WakeProgram
from wyoming.ping import Pong
from wyoming.tts import Synthesize, SynthesizeVoice
from wyoming.wake import Detection, NotDetected

from ..binding import RATE
from ..binding.bundle import Bundle
from ..binding.engine import Mode
from ..errors import MISSHAPEN, EdgeAsrError
from ..events import Command, Rejected, Wake
from ..events import Event as Heard
from ..graphs.labels import WILDCARD
from ..recognizer import Recognizer
from .background import spawn, stop
from .loading import Loaded
from .mdns import announce
from .service_settings import WyomingSettings
from .services import Service
from .stream import as_wav

MOST_CONNECTIONS = 32
MOST_BYTES = 1 << 20
IDLE_SECONDS = 60
SUBTYPES = {2: "PCM_16", 3: "PCM_24", 4: "PCM_32"}
SLICE_BYTES = 32000
HESITATION_SECONDS = 2
MOST_COMMAND_BYTES = 30 * 2 * RATE


def _model_name(phrase: str) -> str:
    return re.sub(r"\W+", "_", phrase.lower()).strip("_")


def _info(bundle: Bundle, release: str) -> Event:
    common: dict[str, Any] = {"attribution": Attribution("edge_asr", ""), "installed": True, "version": release}
    program = {"name": "edge-asr", "description": "Offline voice commands", **common}
    model = AsrModel(name="sentences", description="The configured sentences", languages=["en"], **common)
    phrases = [
        WakeModel(name=_model_name(p), description=p, phrase=p, languages=["en"], **common) for p in bundle.phrases
    ]
    described = Info(
        asr=[AsrProgram(models=[model], **program)] if bundle.intents else [],
        wake=[WakeProgram(models=phrases, **program)] if phrases else [],
    ).event()
    for transcriber in described.data["asr"]:
        transcriber["requires_external_vad"] = False  # The library's older releases have no such field.
    return described


async def _read_event(reader: asyncio.StreamReader) -> Event | None:
    """The library reads as many bytes as a peer announces."""

    async def bounded(count: int) -> bytes:
        if count > MOST_BYTES:
            raise ValueError("the message is too large")
        return await reader.readexactly(count)

    return await async_read_event(cast(Any, SimpleNamespace(readline=reader.readline, readexactly=bounded)))


class _Stream:
    """From audio-start to audio-stop."""

    def __init__(self, loaded: Loaded, mode: Mode) -> None:
        self._recognizer = Recognizer(loaded.bundle, mode=mode, sensitivity=loaded.settings.sensitivity)
        self._answered = False
        self._first_timestamp: int | None = None
        self._converter: Any = None

    def pcm(self, chunk: AudioChunk) -> bytes:
        if self._first_timestamp is None:
            self._first_timestamp = int(chunk.timestamp or 0)
        if (chunk.rate, chunk.width, chunk.channels) == (RATE, 2, 1):
            return chunk.audio
        from ..audio.convert import Converter  # Home Assistant never needs it, nor NumPy.
        from ..audio.pipe import Format, decode

        self._converter = self._converter or Converter("the stream", chunk.rate, chunk.channels, None)
        form = Format(chunk.rate, chunk.channels, SUBTYPES[chunk.width], chunk.channels * chunk.width)
        return bytes(self._converter.convert(decode(chunk.audio, form)).tobytes())


class _Detecting(_Stream):
    def __init__(self, loaded: Loaded, names: list[str]) -> None:
        super().__init__(loaded, "wake")
        self._names = names

    def _detections(self, events: list[Heard]) -> Iterator[Event]:
        for wake in (event for event in events if isinstance(event, Wake)):
            self._recognizer.cancel()  # The command is for another service.
            if not self._names or _model_name(wake.phrase) in self._names:
                self._answered = True
                yield Detection(_model_name(wake.phrase), (self._first_timestamp or 0) + round(1000 * wake.at)).event()

    def feed(self, pcm: bytes) -> Iterator[Event]:
        return self._detections(self._recognizer.feed(pcm))

    def finish(self) -> Iterator[Event]:
        yield from self._detections(self._recognizer.flush())
        if not self._answered:
            yield NotDetected().event()


class _Transcribing(_Stream):
    """A command ends at its own pause, before the client stops. A refusal may be a hesitation, so it waits."""

    def __init__(self, loaded: Loaded) -> None:
        super().__init__(loaded, "push-to-talk")
        self._recognizer.listen()
        self._audio = bytearray()
        self._refused_at: float | None = None

    def feed(self, pcm: bytes) -> Iterator[Event]:
        if self._answered:
            return
        self._audio += pcm
        for event in self._recognizer.feed(pcm)[:1]:
            if self._refused_at is not None:
                yield from self.finish()
            elif isinstance(event, Rejected):
                self._refused_at = event.at
                self._recognizer.listen()
            else:
                yield self._transcript([event])
        waited = self._refused_at is not None and len(self._audio) / 2 / RATE > self._refused_at + HESITATION_SECONDS
        if (waited and not self._recognizer.hears_speech) or len(self._audio) > MOST_COMMAND_BYTES:
            yield from self.finish()

    def finish(self) -> Iterator[Event]:
        if self._answered:
            return
        events = []
        if self._refused_at is not None:  # All of it is one sentence, or none is: "don't ... unlock the door".
            self._recognizer.reset()
            self._recognizer.press()
            events = self._recognizer.feed(self._audio)
        yield self._transcript(events + self._recognizer.flush())

    def _transcript(self, events: list[Heard]) -> Event:
        """Home Assistant matches the text again, and must not act on others in place of unknown or hidden words."""
        self._answered = True
        command = next((event for event in events if isinstance(event, Command)), None)
        whole = command and not command.secret and WILDCARD not in command.text.split()
        return Transcript(command.written if command and whole else "").event()


def _stream(loaded: Loaded, names: list[str] | None) -> _Detecting | _Transcribing:
    """`names` are the wake words to detect, or None for speech-to-text."""
    return _Transcribing(loaded) if names is None else _Detecting(loaded, names)


async def ask(host: str, port: int, *events: Event) -> AsyncGenerator[Event, None]:
    """Another server's answers, until it closes or reports an error."""
    reader, writer = await asyncio.open_connection(host, port)
    try:
        for event in events:
            await async_write_event(event, writer)
        while (answer := await _read_event(reader)) and answer.type != "error":
            yield answer
    finally:
        writer.transport.abort()


async def synthesize(host: str, port: int, voice: str | None, text: str, most_bytes: int) -> bytes:
    """A WAV file, from a text-to-speech server."""
    pcm, form, request = bytearray(), (RATE, 2, 1), Synthesize(text, SynthesizeVoice(voice) if voice else None)
    async with aclosing(ask(host, port, request.event())) as answers:
        async for event in answers:
            if event.type == "audio-stop":
                return as_wav(bytes(pcm), *form)
            if event.type == "audio-chunk":
                chunk = AudioChunk.from_event(event)
                pcm += chunk.audio
                form = (chunk.rate, chunk.width, chunk.channels)
            if len(pcm) > most_bytes:
                break
    raise EOFError


class Wyoming(Service):
    settings: WyomingSettings

    async def start(self) -> None:
        host, port = self.settings.host, self.settings.port
        self._release = version("edge-asr")
        self._connections: set[asyncio.Task[None]] = set()
        self._server = await asyncio.start_server(self._admit, host, port)
        if self.settings.discovery:
            name = f"edge-asr-{socket.gethostname().partition('.')[0][:40]}-{port}"
            spawn(announce("_wyoming._tcp.local.", name, host, port, {}), self.tasks)

    async def close(self) -> None:
        self._server.close()
        await stop(*self._connections, *self.tasks)

    def health(self) -> dict[str, Any]:
        return {"wyoming_connections": len(self._connections)}

    def _admit(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        peer, allow = writer.get_extra_info("peername"), self.settings.allow
        allowed = not allow or (peer and any(ipaddress.ip_address(peer[0]) in network for network in allow))
        if allowed and len(self._connections) < MOST_CONNECTIONS:
            spawn(self._serve(reader, writer), self._connections).add_done_callback(lambda _: writer.close())
        else:
            writer.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            await self._converse(reader, writer)
        except (OSError, EOFError, asyncio.CancelledError):
            writer.transport.abort()
        except (EdgeAsrError, *MISSHAPEN, RuntimeError, OverflowError) as error:
            await async_write_event(Error(f"cannot use this request: {error}", "bad-request").event(), writer)

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        stream: _Detecting | _Transcribing | None = None
        names: list[str] | None = None if self.host.loaded.bundle.intents else []
        while True:
            async with asyncio.timeout(IDLE_SECONDS):
                if not (event := await _read_event(reader)):
                    return
                replies: list[Event] = []
                if event.type == "describe":
                    replies = [_info(self.host.loaded.bundle, self._release)]
                elif event.type == "ping":
                    replies = [Pong(event.data.get("text")).event()]
                elif event.type in ("transcribe", "detect"):
                    stream, names = None, list(event.data.get("names") or ()) if event.type == "detect" else None
                elif event.type == "audio-start":
                    stream = None
                elif event.type == "audio-chunk":
                    stream = stream or _stream(self.host.loaded, names)
                    pcm = stream.pcm(AudioChunk.from_event(event))
                    for at in range(0, len(pcm), SLICE_BYTES):
                        replies += stream.feed(pcm[at : at + SLICE_BYTES])
                        await asyncio.sleep(0)  # The microphone must not wait for a peer that sends much at once.
                elif event.type == "audio-stop":
                    stream, replies = None, list((stream or _stream(self.host.loaded, names)).finish())
                for reply in replies:
                    await async_write_event(reply, writer)
                await asyncio.sleep(0)
