"""A real daemon, broker and web hook, each started and stopped by a test."""

import http.server
import json
import os
import queue
import secrets
import socket
import ssl
import subprocess
import tempfile
import threading
import time
import urllib.error
import urllib.request
from contextlib import suppress
from pathlib import Path

import soundfile
from websockets.sync.client import connect

from ..support import COMMAND_LINE

PATIENCE = 30
MOSQUITTO = "/usr/sbin/mosquitto"


def free_port():
    """Below the range that the system gives out, so that no connection takes it before its server has started."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", 20_000 + secrets.randbelow(12_000))) as listener:
            return listener.getsockname()[1]


def wait_until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def spoken(text, voice="slt"):
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        subprocess.run(["flite", "-voice", voice, "-t", text, file.name], check=True)
        return soundfile.read(file.name, dtype="int16")[0]


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().split()[2] != "Z"


class Lines:
    """A pipe's lines, gathered in the background."""

    def __init__(self, pipe):
        self.all, self.new = [], queue.Queue()
        self.thread = threading.Thread(target=self._gather, args=[pipe], daemon=True)
        self.thread.start()

    def _gather(self, pipe):
        with pipe:
            for line in pipe:
                self.all.append(line.rstrip("\n"))
                self.new.put(line.rstrip("\n"))

    def next(self, containing=""):
        while containing not in (line := self.new.get(timeout=PATIENCE)):
            pass
        return line


class Daemon:
    def __init__(self, folder, config, *arguments, environment=None):
        self.config, self.port = folder / "daemon.yaml", free_port()
        self.write(config)
        self.notifications = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.notifications.bind(f"\0edge-asr-test-{self.port}")
        self.notifications.settimeout(PATIENCE)
        self.process = subprocess.Popen(
            [*COMMAND_LINE, "daemon", "-c", self.config, *arguments],
            env={**os.environ, "NOTIFY_SOCKET": f"@edge-asr-test-{self.port}", "XDG_STATE_HOME": str(folder / "state"),
                 **(environment or {})},
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
        )  # fmt: skip
        self.output, self.log = Lines(self.process.stdout), Lines(self.process.stderr)

    def write(self, config):
        self.config.write_text(config.replace("$PORT", str(self.port)))

    def notified(self, field):
        while field not in self.notifications.recv(4096).decode():
            pass

    def children(self, matching="."):
        found = subprocess.run(["pgrep", "-P", str(self.process.pid), "-f", matching], capture_output=True).stdout
        return [int(child) for child in found.split()]

    def events(self, count, containing=""):
        return [json.loads(self.output.next(containing)) for _ in range(count)]

    def get(self, path, **headers):
        request = urllib.request.Request(f"http://127.0.0.1:{self.port}{path}", headers=headers)
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                request, timeout=PATIENCE
            ) as response:
                return response.status, response.read()
        except urllib.error.HTTPError as error:
            with error:
                return error.code, error.read()

    def health(self):
        return json.loads(self.get("/health")[1])

    def socket(self, query="", **options):
        return connect(f"ws://127.0.0.1:{self.port}/ws{query}", proxy=None, **options)

    def request(self, kind, **fields):
        with self.socket() as client:
            client.send(json.dumps({"type": kind, **fields}))
            return received(client, "reply")

    def stop(self):
        self.process.terminate()
        try:
            status = self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.notifications.close()
        for lines in (self.output, self.log):
            lines.thread.join(1)
        assert not any("Traceback" in line for line in self.log.all), "\n".join(self.log.all)
        return status


def received(client, kind):
    while (message := json.loads(client.recv(PATIENCE)))["event"] != kind:
        pass
    return message


class Broker:
    def __init__(self, folder, settings="allow_anonymous true"):
        self.port, self.config, self.subscribers = free_port(), folder / "mosquitto.conf", []
        self.config.write_text(f"user root\nlistener {self.port} 127.0.0.1\n{settings}\n")
        self.start()

    def start(self):
        self.process = subprocess.Popen([MOSQUITTO, "-c", self.config], stderr=subprocess.DEVNULL)
        wait_until(lambda: is_open(self.port))

    def subscribe(self, *options):
        """Lines of topic and payload, from mosquitto's own client."""
        command = [
            "mosquitto_sub",
            "-h",
            "localhost",
            "-p",
            str(self.port),
            "-v",
            "-t",
            "#",
            "-t",
            "$SYS/broker/version",
        ]
        self.subscribers.append(subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True))
        lines = Lines(self.subscribers[-1].stdout)
        wait_until(lambda: any(line.startswith("$SYS") for line in lines.all))
        return lines

    def stop(self):
        for process in (*self.subscribers, self.process):
            process.kill()
            process.wait()


class Hook(http.server.ThreadingHTTPServer):
    """Keeps each request. /redirect and /fail answer so. With a certificate, it speaks HTTPS."""

    def __init__(self, certificate=None, key=None):
        requests = self.requests = queue.Queue()

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                requests.put((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response({"/redirect": 307, "/fail": 500}.get(self.path.split("?")[0], 200))
                self.send_header("Location", "/elsewhere")
                self.end_headers()

            def do_GET(self):
                self.send_response(200)
                self.send_header("Content-Type", "text/html")
                self.end_headers()
                self.wfile.write(b"<title>Another site</title>")

            def log_message(self, *arguments):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        if certificate:
            (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
