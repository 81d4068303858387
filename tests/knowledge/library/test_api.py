import datetime

import pytest

from knowledge.models import Document
from tests.knowledge.library.samples import MANUAL, OVEN, REVISED, archive, file, pdf

DOCUMENTS = "/api/v1/documents"


def names_found(client, **asked):
    response = client.post_json("/api/v1/search", {"query": "pump burner", **asked})
    return {result["document"] for result in response.json()["results"]}


def test_an_upload_becomes_ready_and_gives_its_pages(api, work):
    client = api("engineer")
    manual = pdf("The pump is driven by a belt.", "The valve sticks when its coil is burnt.")
    accepted = client.post(DOCUMENTS, {"file": file(manual, "a.PDF"), "system_category": "presses"})
    assert (accepted.status_code, accepted.json()["status"]) == (202, "queued")
    address = f"{DOCUMENTS}/{accepted.json()['id']}"
    assert client.get(f"{address}/pages/1").status_code == 404
    work()
    document = client.get(address).json()
    expected = {"status": "ready", "pages": 2, "error": None, "categories": ["presses"]}
    assert expected.items() <= document.items()
    assert "valve sticks" in client.get(f"{address}/pages/2").json()["text"]
    assert {client.get(f"{address}/pages/{n}").status_code for n in (0, 3, 10**30)} == {404}
    assert client.get(DOCUMENTS).json() == {"items": [document], "count": 1}


@pytest.mark.parametrize(
    ("sent", "field"),
    [
        ({"file": file("MZ", "setup.exe")}, "file"),
        ({"file": file("PK", "all.zip")}, "file"),
        ({"file": "not a file"}, "file"),
        ({"system_category": "x" * 101}, "system_category"),
        ({"system_category": "--"}, "system_category"),
        ({"system_category": "a\0"}, "system_category"),
        ({"trust_level": "total"}, "trust_level"),
        ({"source": "x" * 201}, "source"),
        ({"supersedes": "7"}, "supersedes"),
    ],
)
def test_a_bad_upload_names_its_field(api, sent, field):
    response = api().post(DOCUMENTS, {"file": file(), **sent})
    assert (response.status_code, response.json()["errors"][0]["field"]) == (422, field)
    assert not Document.objects.exists()


def test_a_batch_lists_what_was_taken_and_what_was_not(api):
    files = [file(), file(archive({"oven.md": OVEN, "setup.exe": "MZ"}), "all.zip")]
    batch = api("engineer").post(f"{DOCUMENTS}/batch", {"file": files}).json()
    assert [each["name"] for each in batch["documents"]] == ["press.md", "oven.md"]
    assert [each["name"] for each in batch["refused"]] == ["setup.exe"]


def test_only_a_failed_document_is_retried(api, add):
    address = f"{DOCUMENTS}/{add(b'junk', 'a.pdf').pk}"
    assert "not a PDF" in api().get(address).json()["error"]
    assert api("engineer").post(f"{address}/retry").json()["status"] == "queued"
    assert api("engineer").post(f"{address}/retry").status_code == 409


def test_roles(api, upload):
    old = upload()
    assert api("viewer").post(DOCUMENTS, {"file": file(OVEN)}).status_code == 403
    for sent in {"trust_level": "system_trusted"}, {"supersedes": old.pk}:
        assert api("engineer").post(DOCUMENTS, {"file": file(REVISED), **sent}).status_code == 403
        assert api("reviewer").post(DOCUMENTS, {"file": file(REVISED), **sent}).status_code == 202
    assert api("engineer").delete(f"{DOCUMENTS}/{old.pk}").status_code == 403
    assert api("reviewer").delete(f"{DOCUMENTS}/{old.pk}").status_code == 204
    assert api().get(f"{DOCUMENTS}/{old.pk}").status_code == 404


def test_another_tenant_reaches_nothing(api, add, other_tenant):
    document, outsider = add(), api(tenant=other_tenant)
    address = f"{DOCUMENTS}/{document.pk}"
    responses = [
        outsider.get(address),
        outsider.get(f"{address}/pages/1"),
        outsider.post(f"{address}/retry"),
        outsider.delete(address),
        outsider.post(DOCUMENTS, {"file": file(), "supersedes": document.pk}),
    ]
    assert {response.status_code for response in responses} == {404}
    assert names_found(outsider, documents=[str(document.pk)]) == set()


@pytest.mark.parametrize("mode", [None, "lexical", "vector", "hybrid", "rerank"])
def test_every_mode_ranks_the_passage_first(api, add, mode):
    add(), add(OVEN, "oven.md")
    asked = {"query": "clogged strainer", "error_code": "e-12", "mode": mode, "limit": 1}
    [result] = api("viewer").post_json("/api/v1/search", asked).json()["results"]
    assert (result["document"], result["page"], result["rank"]) == ("press.md", 1, 1)
    assert "cavitates" in result["text"]
    assert result["signals"]["bm25"] > 0


def test_search_filters(api, add):
    press = add(MANUAL, category="presses", source="Maker Ltd", date=datetime.date(2020, 5, 1))
    add(OVEN, "oven.txt", kind="bulletin")
    client = api("viewer")
    for asked, expected in [
        ({"system_category": "Presses"}, {"press.md", "oven.txt"}),
        ({"system_category": "never heard of"}, {"oven.txt"}),
        ({"documents": [str(press.pk)]}, {"press.md"}),
        ({"type": "bulletin"}, {"oven.txt"}),
        ({"format": ".MD"}, {"press.md"}),
        ({"source": "maker"}, {"press.md"}),
        ({"until": "2020-05-01"}, {"press.md"}),
        ({"since": "2020-05-02"}, {"oven.txt"}),
        ({"mentions": "oven 01"}, {"oven.txt"}),
        ({"mentions": "oven 0"}, set()),
        ({"mentions": "(*\\"}, set()),
    ]:
        assert names_found(client, **asked) == expected, asked


@pytest.mark.parametrize(
    "asked", [{}, {"query": " "}, {"query": "a\0"}, {"query": "a", "mode": "best"}, {"limit": 0}]
)
def test_a_bad_search_is_refused(api, asked):
    assert api().post_json("/api/v1/search", asked).status_code == 422
