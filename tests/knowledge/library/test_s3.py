"""Originals in a real S3 server: SeaweedFS from conda-forge, on loopback."""

import asyncio
import json
import socket
import subprocess
import time
from contextlib import ExitStack

import pytest
import rattler
from asgiref.sync import async_to_sync
from django.core.exceptions import ImproperlyConfigured
from django.core.files.storage import default_storage
from django.urls import reverse

from knowledge.library import changes
from tests.knowledge.library.samples import pdf
from traceflow.site.settings import storage
from traceflow.site.settings.environment import HOME

KEYS = {"accessKey": "tester", "secretKey": "only-for-tests"}
SERVICES = ("master", "volume", "filer", "s3")


def installed_weed():
    folder = HOME / "seaweedfs"

    async def install():
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], ["seaweedfs=4.18"], virtual_packages=machine)
        await rattler.install(records, folder, show_progress=False)

    if not (folder / "bin/weed").exists():
        asyncio.run(install())
    return folder / "bin/weed"


def free_ports(names):
    with ExitStack() as held:
        return {
            name: held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for name in names
        }


def wait_until_listening(server, port):
    for _ in range(900):
        assert server.poll() is None, "SeaweedFS stopped."
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    pytest.fail("SeaweedFS did not start.")


@pytest.fixture
def s3_address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s3")
    identity = {"name": "tester", "credentials": [KEYS], "actions": ["Admin", "Read", "Write"]}
    (folder / "keys.json").write_text(json.dumps({"identities": [identity]}))
    ports = free_ports(f"{name}.{port}" for name in SERVICES for port in ("port", "port.grpc"))
    options = ports | {
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.peers": "none",
        "master.volumeSizeLimitMB": 8,
        "dir": folder,
        "filer.localSocket": folder / "filer.sock",
        "s3": "true",
        "s3.config": folder / "keys.json",
        "s3.localSocket": folder / "s3.sock",
        "s3.port.iceberg": 0,
    }
    flags = [f"-{name}={value}" for name, value in options.items()]
    with subprocess.Popen([installed_weed(), "server", *flags], cwd=folder) as server:
        try:
            wait_until_listening(server, ports["s3.port"])
            yield f"http://127.0.0.1:{ports['s3.port']}"
        finally:
            server.kill()


@pytest.fixture
def bucket(s3_address, settings, monkeypatch):
    monkeypatch.setenv("S3_BUCKET", "originals")
    monkeypatch.setenv("S3_ENDPOINT_URL", s3_address)
    monkeypatch.setenv("S3_ACCESS_KEY", KEYS["accessKey"])
    monkeypatch.setenv("S3_SECRET_KEY", KEYS["secretKey"])
    settings.STORAGES = settings.STORAGES | {"default": storage.originals()}
    default_storage.bucket.create()
    return default_storage.bucket


def test_an_original_is_stored_read_shown_and_deleted(
    bucket, add, actor, member, committing, stored_files
):
    manual, client = pdf("The pump is driven by a belt."), member("viewer")
    document = add(manual, "pump.pdf")
    assert document.status == "ready"
    [stored] = bucket.objects.all()
    assert stored.key.startswith(f"{document.tenant_id}/{document.sha256}")
    assert stored_files() == []

    async def body(response):
        return b"".join([chunk async for chunk in response.streaming_content])

    assert (
        async_to_sync(body)(client.get(reverse("library:download", args=[document.pk]))) == manual
    )
    assert b"WEBP" in client.get(reverse("library:picture", args=[document.pk, 1])).content
    with committing():
        changes.delete(actor, document)
    assert list(bucket.objects.all()) == []


def test_a_bucket_without_its_keys_is_refused(monkeypatch):
    monkeypatch.setenv("S3_BUCKET", "originals")
    monkeypatch.setenv("S3_ACCESS_KEY", "")
    with pytest.raises(ImproperlyConfigured, match="S3_ACCESS_KEY"):
        storage.originals()
