"""A real `traceflow up` in a data folder of its own."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psutil
from django.conf import settings

WORKING = {"queued", "processing", "investigating", "diagnosing", "verifying"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
    return result


class Installation:
    def __init__(self, **environment):
        self.home = Path(tempfile.mkdtemp(prefix="traceflow-"))
        self.home.chmod(0o711)
        (self.home / "postgres").mkdir(0o711)
        (self.home / "postgres/programs").symlink_to(settings.EMBEDDED_DATABASE / "programs")
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = os.environ | {"TRACEFLOW_HOME": str(self.home)} | environment
        self.log = self.home / "up.log"
        self.up = None

    def run(self, *arguments, check=True, **environment):
        done = subprocess.run(
            [sys.executable, "-m", "traceflow", *map(str, arguments)],
            env=self.environment | environment,
            capture_output=True,
            text=True,
        )
        assert not (check and done.returncode), done.stderr
        return done

    def start(self, *options):
        command = [sys.executable, "-m", "traceflow", "up", "--port", str(self.port), *options]
        with self.log.open("w") as log:
            self.up = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        until(lambda: "is running at" in self.log.read_text() or self.up.poll() is not None)
        assert self.up.poll() is None, self.log.read_text()
        if login := re.search(r"with the password (\S+)", self.log.read_text()):
            self.password = login[1]

    def stop(self):
        if self.up:
            self.up.terminate()
            self.up.wait(60)

    def remove(self):
        self.stop()
        shutil.rmtree(self.home)

    def api(self, slug="demo"):
        token = self.run("create_token", slug, "--role", "admin").stdout.splitlines()[-1]
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.Client(
            base_url=f"{self.url}/api/v1", headers=headers, timeout=120, trust_env=False
        )

    def processes(self, *words):
        children = psutil.Process(self.up.pid).children(recursive=True)
        return [child for child in children if set(words) <= set(child.cmdline())]

    def database(self):
        pid = (self.home / "postgres/run/data/postmaster.pid").read_text().split()[0]
        return psutil.Process(int(pid))


def outcome(api, ticket):
    def ended():
        incident = api.get(f"/incidents/{ticket}").json()
        return incident.get("status", "queued") not in WORKING and incident

    return until(ended)
