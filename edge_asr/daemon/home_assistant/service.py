"""Keeps the names in step with Home Assistant, and gives it the commands that have no action here."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from ...config.home_assistant.house import House
from ...errors import ActionError, EdgeAsrError
from ...events import Message
from ...graphs.labels import WILDCARD
from ..background import in_thread, spawn, wait_at_most
from ..peers import download
from ..service_settings import HomeAssistantSettings, mac_in
from ..services import Host, Service
from . import assist
from .doors import Doors
from .link import AwayError, Link, LinkError, connect
from .survey import CHANGES, Survey, is_starting, survey

RETRY_SECONDS = 1
LONGEST_RETRY = 120
QUIET_SECONDS, LONGEST_QUIET = 0.3, 3  # One edit fires several events, and a large house is slow to ask about.
POLL_SECONDS = 60
QUESTION = "Are you sure?"
HESITATION_SECONDS = 2.5  # Whoever knows the chime answers at once, and would not be heard over the question.

log = logging.getLogger(__name__)


class HomeAssistant(Service):
    takes_commands = True

    def __init__(self, settings: HomeAssistantSettings, host: Host) -> None:
        super().__init__(settings, host)
        self._link: Link | None = None
        self._survey = Survey(House())
        self._compiled: House | None = None  # The last that was tried.
        self._doors = Doors()
        self._problem: str | None = None
        self._conversation_id: str | None = None
        self._surveyed, self._settled = asyncio.Event(), asyncio.Event()
        self._speaking: asyncio.Task[None] | None = None
        self._said_mute = False

    async def start(self) -> None:
        spawn(self._stay_connected(), self.tasks)
        spawn(self._follow_names(), self.tasks)

    async def settled(self) -> None:
        await self._settled.wait()

    def health(self) -> dict[str, Any]:
        return {"home_assistant_connected": bool(self._link), "home_assistant_problem": self._problem}

    # The connection

    def _note(self, problem: str | None) -> None:
        """One line as an outage begins, however its cause changes, and one as it ends."""
        if problem and not self._problem:
            log.warning("%s (trying again)", problem)
        elif self._problem and not problem:
            log.info("Home Assistant is back")
        self._problem = problem
        if problem:
            self._settled.set()

    async def _stay_connected(self) -> None:
        """It waits longer each time that it is turned away: Home Assistant reports failed logins, and may ban."""
        wait = RETRY_SECONDS
        while True:
            try:
                async with connect(self.settings) as link:
                    await self._watch(link)
            except LinkError as error:
                if not isinstance(error, AwayError) and str(error) != self._problem:
                    self._problem = None  # Waiting will not mend this, so it is said during an outage too.
                again = not isinstance(error, AwayError) and str(error) == self._problem
                wait, self._link = min(2 * wait, LONGEST_RETRY) if again else RETRY_SECONDS, None
                self._note(str(error))
            await asyncio.sleep(wait)

    async def _watch(self, link: Link) -> None:
        for kind in CHANGES:
            await link.call_or(None, "subscribe_events", event_type=kind)
        while await is_starting(link):
            self._settled.set()
            await asyncio.sleep(1)
        while True:
            began = time.monotonic()
            self._survey = await survey(link, mac_in(self.host.loaded.config))
            rest = min(QUIET_SECONDS + 3 * (time.monotonic() - began), LONGEST_QUIET)
            self._doors.learn(self._survey.house)
            self._link = link
            self._note(None)
            self._surveyed.set()
            await wait_at_most(POLL_SECONDS, link.changes.next())
            await asyncio.sleep(rest)
            link.changes.clear()

    # Names

    async def _follow_names(self) -> None:
        """Apart from the connection, so that compiling holds up neither a command nor a reconnection."""
        while await self._surveyed.wait():
            self._surveyed.clear()
            if not isinstance(self.host.loaded.config.source, Path):
                await self._take(self._survey.house)
            self._settled.set()

    async def _take(self, house: House) -> None:
        store = self.settings.store
        self._doors.learn(old := store.read() or House())
        if house in (old, self._compiled):
            return
        self._compiled = house
        # A trigger is a template that anybody may have typed, and must not hold up the names.
        for attempt in [house, replace(house, triggers=[])][: 1 + bool(house.triggers)]:
            store.offer(attempt)
            try:
                await self.host.refresh()
            except EdgeAsrError:  # The daemon has said why.
                store.offer(old)
            else:
                await in_thread(store.keep)
                log.info("from Home Assistant: %s", attempt.summary)
                return

    # Commands

    def wants_confirmation(self, command: Message) -> bool:
        return self._doors.may_open(command)

    async def handle(self, command: Message) -> None:
        if WILDCARD in command["text"].split():
            raise ActionError("its wildcard has no words; name a `transcriber`")
        await self._send(command["written"])

    async def fall_back(self, pcm: bytes) -> None:
        await self._send(pcm)

    async def _send(self, said: str | bytes) -> None:
        if not (link := self._link):
            raise ActionError(self._problem or "Home Assistant is not connected yet")
        reply = await assist.command(link, self._survey, said, self._conversation_id)
        self._conversation_id = reply.conversation_id
        self._speak(self._play(reply))
        if reply.failed:
            raise ActionError(f"Home Assistant answered: {link.quoted(reply.speech)}")

    def report(self, message: Message) -> None:
        """A question is asked aloud, and what is yet to be said gives way to a person who speaks."""
        if message["event"] == "confirm" and self._link:
            self._speak(self._ask(self._link))
        elif message["event"] in ("wake", "command", "cancelled") and self._speaking:
            self._speaking.cancel()

    def _speak(self, work: Coroutine[Any, Any, None]) -> None:
        if self._speaking:
            self._speaking.cancel()
        self._speaking = spawn(work, self.tasks)

    async def _ask(self, link: Link) -> None:
        await asyncio.sleep(HESITATION_SECONDS)
        if not self.host.dialogue.partial():
            await self._play(await assist.voiced(link, self._survey, QUESTION))

    async def _play(self, reply: assist.Reply) -> None:
        try:
            if reply.url:
                finished = await self.host.playback.play(await download(urljoin(self.settings.url, reply.url)))
            else:
                finished = not reply.speech or await self.host.say(reply.speech)
            self._said_mute = False
        except ActionError as error:
            if not self._said_mute:  # A device may have no speaker.
                log.warning("a reply was not spoken: %s", error)
            self._said_mute = True
            return
        if finished and reply.goes_on and not self.host.dialogue.muted:
            self.host.listen()
