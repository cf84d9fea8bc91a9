"""Text to speech, by espeak-ng, Piper or a Wyoming server. Each gives a WAV file's bytes."""

import asyncio
import sys
from dataclasses import dataclass
from pathlib import Path

from ..config.shapes import Entries
from ..config.tree import named_path
from ..errors import MISSHAPEN, ActionError, needs_extra
from .background import kill
from .service_settings import read_host

PATIENCE_SECONDS = 30
MOST_BYTES = 16 << 20
MOST_KEPT_BYTES = 2 << 20


@dataclass(frozen=True)
class Program:
    """It reads the text from standard input, where it cannot be taken for an option."""

    arguments: tuple[str, ...]
    name: str
    install: str

    async def speak(self, text: str) -> bytes:
        pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
        try:
            process = await asyncio.create_subprocess_exec(*self.arguments, stdin=pipe, stdout=pipe, stderr=nowhere)
        except OSError:
            raise ActionError(f"speaking needs {self.name}: {self.install}") from None
        try:
            wav, _ = await process.communicate(text.encode(errors="replace"))
        finally:
            if process.returncode is None:
                await kill(process)
        if process.returncode or not wav:
            raise ActionError(f"{self.name} cannot speak: check the `voice`, and that it is installed ({self.install})")
        return wav


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    name: str | None

    async def speak(self, text: str) -> bytes:
        try:
            from .wyoming import synthesize
        except ImportError:
            raise ActionError(needs_extra("this `voice`", "wyoming")) from None
        try:
            return await synthesize(self.host, self.port, self.name, text, MOST_BYTES)
        except (OSError, EOFError, *MISSHAPEN) as error:
            cause = getattr(error, "strerror", None) or "its answer is not speech"
            raise ActionError(f"the voice at {self.host}, port {self.port}, failed: {cause}") from None


Voice = Program | Server


def read_voice(keys: Entries | None, folder: Path) -> Voice:
    if keys and sum(name in keys for name in ("piper", "espeak", "wyoming")) > 1:
        raise keys.fault("voice", "`voice` takes one of `espeak`, `piper` and `wyoming`")
    if keys and "wyoming" in keys:
        server = keys["wyoming"]
        return Server(read_host(server), server["port"], str(server["name"]) if "name" in server else None)
    if keys and "piper" in keys:
        if not (model := named_path(keys["piper"], folder)).is_file():
            raise keys.fault("piper", f"{model} is no file; `piper` is a voice's .onnx file")
        command = (sys.executable, "-P", "-m", "piper", "--model", str(model), "--output-file", "-")
        return Program(command, "Piper", "pip install piper-tts")
    name = str(keys["espeak"]) if keys else "en-us"
    return Program(("espeak-ng", "--stdout", "--stdin", "-v", name), "espeak-ng", "sudo apt install espeak-ng")


class Speech:
    """Keeps the latest sentences, since replies repeat and Piper takes seconds on a Pi."""

    def __init__(self) -> None:
        self._kept: dict[tuple[Voice, str], bytes] = {}
        self._one_at_a_time = asyncio.Lock()  # So that sentences keep their order.

    async def of(self, text: str, voice: Voice) -> bytes:
        text = " ".join(text.split())
        try:
            async with asyncio.timeout(PATIENCE_SECONDS), self._one_at_a_time:
                wav = self._kept.pop((voice, text), None) or await voice.speak(text)
        except TimeoutError:
            raise ActionError(f"the voice gave no speech in {PATIENCE_SECONDS} s") from None
        self._kept[voice, text] = wav
        while sum(map(len, self._kept.values())) > MOST_KEPT_BYTES:
            del self._kept[next(iter(self._kept))]
        return wav
