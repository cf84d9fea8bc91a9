"""What follows from each event of the dialogue: actions, recordings, and word to the services and the log."""

import asyncio
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..errors import described
from ..events import Message, Reason, without_secrets
from .actions.dispatcher import Dispatcher
from .actions.settings import Action
from .actions.steps import Call, Occasion
from .background import spawn, stop
from .recorder import Recorder
from .services import Host, Service
from .stream import as_wav

COMPLETING_SECONDS = 5
HANDING_ON_SECONDS = 30


def _is_for_services(message: Message) -> bool:
    """A secret goes only to the actions that the configuration gives it."""
    return message["event"] == "command" and not message.get("secret")


class Responder:
    def __init__(self, daemon: Host, counters: Counter[str], source: str, show: Callable[[Message], None]) -> None:
        self._daemon, self._counters, self._source, self._show = daemon, counters, source, show
        self._dispatcher = Dispatcher(counters, daemon.services.report)
        self._recorder = Recorder()
        self._waiting: deque[asyncio.Task[None]] = deque()  # Behind a command that a service is completing.

    async def close(self) -> None:
        await stop(*self._waiting, *self._dispatcher.running)

    async def drain(self) -> None:
        await asyncio.gather(*self._waiting)
        await asyncio.gather(*self._dispatcher.running)

    def chime(self, name: str) -> None:
        self._daemon.playback.chime(name)

    def is_own_speech(self, wake: Message) -> bool:
        return self._daemon.playback.echo.holds(wake, self._daemon.dialogue.bundle)

    def needs_yes(self, command: Message) -> bool:
        action = self._own_action(command)
        if action.confirm is not None:
            return action.confirm
        claimant = self._claimant(command, action)
        return bool(claimant and claimant.wants_confirmation(command))

    def utterance(self, message: Message, start: float, announced: bool) -> bool:
        daemon, settings = self._daemon, self._daemon.dialogue.settings
        if message.get("secret"):
            return False
        if settings.record:
            self._recorder.keep(settings.record, message, as_wav(daemon.audio(start)))
        # Only what was meant for the device is handed on, never other talk in the room.
        if not (settings.fallback and announced and message["event"] == "rejected"):
            return False
        pcm, taker = daemon.audio(start), daemon.services.taker
        if isinstance(settings.fallback, Action):
            self._dispatcher.submit("fallback", settings.fallback, Occasion(message, as_wav(pcm), daemon))
            return False
        if not taker or message["reason"] == Reason.AMBIGUOUS:  # Another recogniser would only guess between the two.
            return False
        action = Action([Call(partial(taker.fall_back, pcm))], HANDING_ON_SECONDS)
        self._dispatcher.submit("fallback", action, Occasion(message, None, daemon))
        return True

    def report(self, message: Message) -> None:
        message, action = {**message, "source": self._source}, self._own_action(message)
        if message["event"] == "wake":
            self._daemon.playback.interrupt()
        services = self._daemon.services if _is_for_services(message) else ()
        completer = next((service for service in services if service.completes(message)), None)
        if completer or self._waiting:
            self._waiting.append(spawn(self._tell_in_turn(message, action, completer, list(self._waiting))))
        else:
            self._tell(message, action)

    def _own_action(self, message: Message) -> Action:
        settings = self._daemon.dialogue.settings
        if message["event"] == "command":
            return settings.actions.get(message["intent"], Action())
        return settings.event_actions.get(message["event"], Action())

    def _claimant(self, message: Message, action: Action) -> Service | None:
        return self._daemon.services.taker if _is_for_services(message) and not action.steps else None

    async def _tell_in_turn(
        self, message: Message, action: Action, completer: Service | None, earlier: list[asyncio.Task[None]]
    ) -> None:
        problem = None
        try:
            async with asyncio.timeout(COMPLETING_SECONDS):
                message = await completer.complete(message) if completer else message
        except TimeoutError:
            problem = f"its words did not come in {COMPLETING_SECONDS} s"
        except Exception as error:
            problem = described(error)
        if earlier:
            await asyncio.wait(earlier)
        self._waiting.popleft()
        self._tell(message, action, problem or ("the microphone was muted" if self._daemon.dialogue.muted else None))

    def _tell(self, message: Message, action: Action, problem: str | None = None) -> None:
        self._counters[message["event"]] += 1
        if claimant := self._claimant(message, action):
            action = replace(action, steps=[Call(partial(claimant.handle, message))])
        shown = without_secrets(message)
        self._daemon.services.report({**shown, "acting": True} if action.steps else shown)
        name = message["intent"] if message["event"] == "command" else message["event"]
        if not problem:
            self._dispatcher.submit(name, action, Occasion(message, None, self._daemon))
        elif action.steps:
            self._dispatcher.refuse(name, message, problem)
        self._show(shown)
