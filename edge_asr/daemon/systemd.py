"""The notification protocol of sd_notify(3). Without systemd it does nothing."""

import os
import socket
import time
from contextlib import suppress


class Notifier:
    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        ours = os.environ.get("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
        self._interval = int(os.environ.get("WATCHDOG_USEC", 0)) / 4e6 if ours else 0
        self._fed_at = 0.0

    def send(self, *fields: str) -> None:
        if self._address:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, suppress(OSError):
                channel.sendto(
                    "\n".join(field.replace("\n", " ") for field in fields).encode(), socket.MSG_DONTWAIT, self._address
                )

    def feed_watchdog(self) -> None:
        if self._interval and time.monotonic() - self._fed_at > self._interval:
            self._fed_at = time.monotonic()
            self.send("WATCHDOG=1")
