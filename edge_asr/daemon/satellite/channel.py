"""ESPHome's messages over one Noise-encrypted connection.

A frame is the byte 1, a 16-bit size, and a body. After the handshake that is a type, size and message, encrypted.
"""

import asyncio
import struct
from typing import Any

from aioesphomeapi import api_pb2
from aioesphomeapi.core import MESSAGE_TYPE_TO_PROTO
from cryptography.exceptions import InvalidTag
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from noise.connection import NoiseConnection
from noise.exceptions import NoiseInvalidMessage, NoiseValueError

from ..service_settings import SatelliteSettings

api: Any = api_pb2  # Its classes are made as it is imported, so they have no types.
PROTOCOL = b"Noise_NNpsk0_25519_ChaChaPoly_SHA256"
TYPES = {kind: number for number, kind in MESSAGE_TYPE_TO_PROTO.items()}
MOST_UNSENT_BYTES = 1 << 20


class ProtocolError(Exception):
    """Its text says what the peer did."""


class Channel:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._noise = NoiseConnection.from_name(PROTOCOL)
        self.peer: str = (writer.get_extra_info("peername") or ["a peer"])[0]

    def _write(self, body: bytes) -> None:
        if self._writer.transport.get_write_buffer_size() > MOST_UNSENT_BYTES:
            self._writer.transport.abort()
        if not self._writer.is_closing():
            self._writer.write(struct.pack(">BH", 1, len(body)) + body)

    async def _read(self) -> bytes:
        if await self._reader.readexactly(1) != b"\1":
            self._write(b"\1Bad indicator byte")  # From which Home Assistant learns to ask for the key.
            raise ProtocolError("did not encrypt")
        return await self._reader.readexactly(int.from_bytes(await self._reader.readexactly(2)))

    async def shake_hands(self, settings: SatelliteSettings) -> None:
        hello = await self._read()
        self._write(f"\1{settings.node_name}\0{settings.mac.replace(':', '')}\0".encode())
        self._noise.set_as_responder()
        self._noise.set_psks(settings.key)
        self._noise.set_prologue(b"NoiseAPIInit" + len(hello).to_bytes(2) + hello)
        self._noise.start_handshake()
        try:
            self._noise.read_message((await self._read())[1:])
            self._write(b"\0" + self._noise.write_message())
        except (InvalidTag, NoiseValueError, ValueError):
            self._write(b"\1Handshake MAC failure")  # The client looks for these very words.
            raise ProtocolError("has another key") from None

    async def receive(self) -> Any:
        """None for a type that is newer than our library."""
        try:
            plain = self._noise.decrypt(await self._read())
            kind = MESSAGE_TYPE_TO_PROTO.get(int.from_bytes(plain[:2]))
            return kind and kind.FromString(plain[4:])
        except (NoiseInvalidMessage, DecodeError):
            raise ProtocolError("sent a message that cannot be read") from None

    def send(self, *messages: Any) -> None:
        for message in messages:
            body = message.SerializeToString()
            self._write(self._noise.encrypt(struct.pack(">HH", TYPES[type(message)], len(body)) + body))

    def close(self) -> None:
        """Nothing stays behind to be delivered late."""
        (self._writer.transport.abort if self._writer.transport.get_write_buffer_size() else self._writer.close)()
