"""What a user sets from Home Assistant: the mute switch, the speaker, and the wake phrases."""

import asyncio
import math
from collections.abc import Callable
from typing import Any

from ..background import spawn
from ..peers import download
from ..services import Host
from .channel import api

MUTE, SPEAKER = 1, 2
VOLUME_STEP = 0.1
WAKE_OFF = "wake_phrases_off"  # Those that are off are kept, so that a phrase which is added later works.
# From aioesphomeapi.model, which takes 2.5 MB.
SPEAKER_FEATURES = {"VOLUME_SET": 4, "PLAY_MEDIA": 512, "VOLUME_STEP": 1024, "STOP": 4096, "MEDIA_ANNOUNCE": 1 << 20}
# Home Assistant converts replies and announcements to this.
SOUND = {"format": "wav", "sample_rate": 22050, "num_channels": 1, "sample_bytes": 2}
ENTITIES = (
    api.ListEntitiesSwitchResponse(
        object_id="mute", key=MUTE, name="Mute", icon="mdi:microphone-off", entity_category=api.ENTITY_CATEGORY_CONFIG
    ),
    api.ListEntitiesMediaPlayerResponse(
        object_id="speaker",
        key=SPEAKER,
        name="Speaker",
        feature_flags=sum(SPEAKER_FEATURES.values()),
        supported_formats=[
            api.MediaPlayerSupportedFormat(purpose=purpose, **SOUND)
            for purpose in (api.MEDIA_PLAYER_FORMAT_PURPOSE_DEFAULT, api.MEDIA_PLAYER_FORMAT_PURPOSE_ANNOUNCEMENT)
        ],
    ),
)


class Controls:
    def __init__(self, host: Host, tasks: set[asyncio.Task[None]], changed: Callable[[], None]) -> None:
        self._host, self._tasks, self._changed = host, tasks, changed
        self._playing: asyncio.Task[None] | None = None

    def states(self) -> list[Any]:
        playing = self._playing and not self._playing.done()
        state = api.MEDIA_PLAYER_STATE_PLAYING if playing else api.MEDIA_PLAYER_STATE_IDLE
        return [
            api.SwitchStateResponse(key=MUTE, state=self._host.dialogue.muted),
            api.MediaPlayerStateResponse(key=SPEAKER, state=state, volume=self._host.playback.speaker.volume),
        ]

    def switch(self, request: Any) -> None:
        if request.key == MUTE:
            self._host.mute(request.state)

    def media(self, request: Any) -> None:
        command = request.command if request.has_command else None
        steps = (command == api.MEDIA_PLAYER_COMMAND_VOLUME_UP) - (command == api.MEDIA_PLAYER_COMMAND_VOLUME_DOWN)
        level = request.volume if request.has_volume else self._host.playback.speaker.volume + steps * VOLUME_STEP
        if (steps or request.has_volume) and math.isfinite(level):
            self._host.set_volume(round(min(max(level, 0), 1), 3))
        if self._playing and (request.has_media_url or command == api.MEDIA_PLAYER_COMMAND_STOP):
            self._playing.cancel()
        if request.has_media_url:
            self._playing = spawn(self._play(request.media_url), self._tasks)
            self._playing.add_done_callback(lambda _: self._changed())
            self._changed()

    async def _play(self, url: str) -> None:
        await self._host.playback.play(await download(url))

    def _active_phrases(self) -> list[str]:
        off = self._host.saved.get(WAKE_OFF) or ()
        return [phrase for phrase in self._host.loaded.bundle.phrases if phrase not in off]

    def wake_words(self) -> Any:
        phrases = self._host.loaded.bundle.phrases
        return api.VoiceAssistantConfigurationResponse(
            available_wake_words=[
                api.VoiceAssistantWakeWord(id=phrase, wake_word=phrase, trained_languages=["en"]) for phrase in phrases
            ],
            active_wake_words=self._active_phrases(),
            max_active_wake_words=len(phrases),
        )

    def choose_wake_words(self, request: Any) -> None:
        phrases, chosen = self._host.loaded.bundle.phrases, request.active_wake_words
        self._host.saved.set(WAKE_OFF, [phrase for phrase in phrases if phrase not in chosen])
        self.apply_wake_words()

    def apply_wake_words(self) -> None:
        self._host.dialogue.wake_phrases = self._active_phrases()
