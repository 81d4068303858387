"""Small eval sets for the plant that tests share."""

import json

from evaluation import runs
from evaluation.forms import RunForm
from evaluation.importing import import_file
from traceflow.core.jobs import wait_for

HOT = {
    "id": "hot",
    "family": "granulator",
    "machine_id": "GRAN-1",
    "error_code": "G-11",
    "description": "Bearing reads 96C.",
    "gold": [{"file": "manual.md", "anchor": "dried-out grease in the rotor bearing"}],
    "cause": "Dried-out grease",
    "rubric": [{"question": "Is the first action right?", "any_of": ["Grease the rotor bearing"]}],
}
UNKNOWN = {"id": "unknown", "family": "granulator", "error_code": "Z-999", "gold": []}
MISLABELLED = HOT | {"id": "wrong", "gold": [{"anchor": "<b>no such words</b>"}], "rubric": []}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def import_cases(actor, folder, *cases, name="faults"):
    path = folder / f"{name}.jsonl"
    path.write_text(lines(*cases))
    return import_file(actor, path)


def write_beir(folder, qrels="q1\tkettle\t1\nq2\ttoaster\t2\nq2\tkettle\t0\n"):
    (folder / "qrels").mkdir(parents=True)
    corpus = [
        {
            "_id": "kettle",
            "title": "Descaling",
            "text": "Boil vinegar to clear a kettle's scale.",
        },
        {"_id": "toaster", "title": "", "text": "Empty the toaster's crumb tray when it smokes."},
    ]
    queries = [
        {"_id": "q1", "text": "How do I clear scale from the kettle?"},
        {"_id": "q2", "text": "Why does my toaster smoke?"},
        {"_id": "q3", "text": "A question that nobody judged"},
    ]
    (folder / "corpus.jsonl").write_text(lines(*corpus))
    (folder / "queries.jsonl").write_text(lines(*queries))
    (folder / "qrels" / "test.tsv").write_text(f"query-id\tcorpus-id\tscore\n{qrels}")
    return folder


def evaluate(actor, **options):
    run = runs.start(actor, RunForm(options))
    wait_for(run)
    assert run.status == "finished", run.error
    return run
