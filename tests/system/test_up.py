import json
import signal
import socket

import psutil
import pytest

from evaluation.benchmarks.installation import free_port, settled, until

FAULT = {"machine_id": "MOLD_IM_402", "error_code": "e47", "description": "Zone 2 stays cold."}


def test_it_listens_on_loopback_only(site):
    [server] = [each for each in site.processes("serve") if each.net_connections("inet")]
    listening = [c.laddr.ip for c in server.net_connections("inet") if c.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    assert not site.database().net_connections("inet")


def test_the_command_gives_the_same_incident_as_the_api(site):
    arguments = ["--tenant", "demo", "--machine", "mold im 401", "--code", "E047", "--json"]
    printed = json.loads(site.run("diagnose", *arguments, "Zone 2 stays cold.").stdout)
    assert "heater band" in printed["hypotheses"][0]["statement"]
    assert site.api().get(f"/incidents/{printed['ticket_id']}").json() == printed


@pytest.mark.parametrize(
    ("environment", "advice"),
    [
        ({}, "choose another with --port"),
        ({"DATABASE_URL": f"postgresql://a@127.0.0.1:{free_port()}/b"}, "correct DATABASE_URL"),
    ],
    ids=["port in use", "unreachable database"],
)
def test_a_start_that_cannot_work_says_what_to_do_in_one_sentence(site, environment, advice):
    done = site.run("up", "--port", site.port, check=False, **environment)
    [sentence] = done.stderr.splitlines()
    assert done.returncode == 1
    assert advice in sentence


def test_a_missing_model_says_what_to_do(site):
    absent = {"EMBEDDING_MODEL": "absent/model", "HF_HUB_OFFLINE": "1"}
    done = site.run("up", "--port", free_port(), check=False, **absent)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "absent/model is not on disk" in done.stderr


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(site):
    request = (
        f"POST /api/v1/documents HTTP/1.1\r\nHost: localhost\r\nContent-Length: {2**40}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", site.port)) as connection:
        connection.sendall(request.encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_fault_survives_the_death_of_every_process_under_up(site):
    api = site.api()
    workers = site.processes("work", "diagnosis")
    for worker in workers:
        worker.suspend()
    ticket = api.post("/incidents", json=FAULT).json()["ticket_id"]
    for process in [*workers, *site.processes("serve")]:
        process.kill()
    site.database().send_signal(signal.SIGQUIT)  # Stops at once, as in a crash.
    until(site.is_ready)
    assert settled(api, f"/incidents/{ticket}")["status"] == "completed"


def test_up_outlasts_a_killed_database_that_cannot_start_again_at_once(site):
    lingering = site.database().children()[0]
    lingering.suspend()
    try:
        site.database().kill()
        until(lambda: "tried again" in site.log.read_text() or site.up.poll() is not None)
    finally:
        lingering.kill()
    assert site.up.poll() is None
    until(site.is_ready)


def test_up_starts_again_after_it_was_killed_and_stops_everything_when_asked(site):
    orphans = site.processes()
    site.up.kill()
    site.up.wait()
    until(lambda: all(has_ended(process) for process in orphans))
    site.start()
    everything = [*site.processes(), site.database()]
    site.stop()
    assert site.up.returncode == 0
    until(lambda: all(has_ended(process) for process in everything))

    arguments = ["--tenant", "demo", "--machine", "MOLD_IM_401", "--code", "E047"]
    assert "heater band" in site.run("diagnose", *arguments, "Still cold.").stdout
    site.start()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
