from tests.plant import MANUAL, diagnose, upload

ENTRY = "G-11 Rotor bearing hot"


def sentences(api, incident):
    graph = api("viewer").get(f"/api/v1/runs/{incident.latest_run_id}/graph").json()
    label = {node["id"]: node["label"] for node in graph["nodes"]}
    assert len(label) == len(graph["nodes"])
    return {(label[e["source"]], e["relation"], label[e["target"]]) for e in graph["edges"]}


def test_a_passage_supports_the_cause_and_the_steps_derive_from_it(api, actor, manual):
    assert sentences(api, diagnose(actor)) >= {
        (f"manual.md, {ENTRY}", "SUPPORTS", "Likely cause"),
        ("Steps", "DERIVED_FROM", f"manual.md, {ENTRY}"),
        ("Safety notices", "DERIVED_FROM", f"manual.md, {ENTRY}"),
    }


def test_a_source_with_another_limit_contradicts_and_is_no_duplicate(api, flagged):
    edges = sentences(api, flagged)
    against = [source for source, *rest in edges if rest == ["CONTRADICTS", "Likely cause"]]
    assert against == [f"bulletin.md, {ENTRY}"]
    assert "DUPLICATES" not in {relation for _, relation, _ in edges}


def test_a_second_copy_of_a_passage_duplicates_the_first(api, actor, manual):
    upload(actor, f"{MANUAL}\nSecond printing.", "reprint.md")
    [ends] = [{a, b} for a, kind, b in sentences(api, diagnose(actor)) if kind == "DUPLICATES"]
    assert ends == {f"manual.md, {ENTRY}", f"reprint.md, {ENTRY}"}


def test_earlier_records_correlate_with_the_fault_and_support_nothing(api, actor, manual):
    diagnose(actor, machine_id="GRAN-2")
    records = "Earlier records of this fault"
    from_records = [edge for edge in sentences(api, diagnose(actor)) if edge[0] == records]
    assert from_records == [(records, "CORRELATES_WITH", "Fault on GRAN-1")]


def test_a_run_without_a_report_has_an_empty_graph(api, queued):
    assert sentences(api, queued.incident) == set()


def test_every_box_links_to_its_text_and_both_sides_are_shown(member, flagged):
    page = member("viewer").get(f"/runs/{flagged.latest_run_id}/evidence/")
    for box in page.context["drawing"].boxes:
        assert f'href="#node-{box.node.id}"' in page.text
        assert f'id="node-{box.node.id}"' in page.text
    supporting, contradicting = page.text.split(">Contradicting<")[:2]
    assert "dried-out grease in the rotor bearing.</mark>" in supporting
    assert "80 °C.</mark>" in contradicting
