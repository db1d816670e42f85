import json
import shutil
import sqlite3

import samecase
from samecase.store.store import Store
from tests.support import samecase_command, write_study

SECRET = "Zebulon ran the Quartzite mine."


def everything_in(folder):
    with Store.open(folder / ".samecase" / "store.sqlite") as store:
        unpacked = b"".join(record.request for record in store.records())
    return unpacked + b"".join(file.read_bytes() for file in (folder / ".samecase").iterdir())


def test_forget_erases_a_case_from_lists_and_follow_ups_for_good(tmp_path):
    home, copy = tmp_path / "home", tmp_path / "copy"
    system = {"model": "simulated/s", "answer": {"score": {"number": [1, 10]}, "quote": "quote"}}
    alone = write_study(home, system, cases=4).rename(home / "alone.yaml")
    ranking = system | {"prompt": "{{ cases }}", "answer": {"rank": {"ranks": "ties"}}}
    lists = write_study(home, ranking, cases=4, lineup={"size": 2, "lists": 8}).rename(
        home / "lists.yaml"
    )
    (home / "cases" / "c1.md").write_text(f"Name: {{{{ name }}}}\n{SECRET}")
    judge = {"model": "simulated/judge", "prompt": "{{ case }}", "answer": {"quote": "quote"}}
    for study in (alone, lists):
        samecase.run(study)
    for earlier, take in (("alone.yaml", "pairs"), ("lists.yaml", "requests")):
        samecase.run({"cases": {"study": earlier, "take": take}, "system": judge}, folder=home)
    shutil.copytree(home, copy)
    assert b"Quartzite" in everything_in(home)

    assert samecase_command("store", "forget", home, "c1").returncode == 0
    assert samecase_command("store", "merge", home, copy).returncode == 0
    assert samecase_command("store", "merge", copy, home).returncode == 0
    again = samecase.run(alone)
    assert again.calls_made == 0
    assert set(again.decisions.filter(case="c1")["status_detail"]) == {"erased on request"}
    assert set(again.decisions.filter(case="c2")["status"]) == {"ok"}
    assert b"Quartzite" not in everything_in(home) + everything_in(copy)
    assert samecase_command("store", "verify", home).returncode == 0


def test_export_gives_the_exact_requests_and_verify_finds_a_changed_reply(server, tmp_path):
    study = write_study(tmp_path, server.system, cases=1)
    samecase.run(study, concurrency=1)
    samecase_command("store", "export", study, tmp_path / "calls.jsonl")
    calls = [json.loads(line) for line in (tmp_path / "calls.jsonl").read_text().splitlines()]
    assert [json.loads(call["request"]) for call in calls] == server.bodies
    db = sqlite3.connect(tmp_path / ".samecase" / "store.sqlite", isolation_level=None)
    db.execute("UPDATE calls SET reply = CAST(replace(reply, '5', '9') AS BLOB) WHERE id = 3")
    db.close()
    verified = samecase_command("store", "verify", study)
    assert verified.returncode == 2 and calls[2]["key"] in verified.stderr
