"""Runs the manual's examples, page by page. A loopback server stands in for every system."""

import io
import json
import random
import re
import shlex
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import pytest
from aiohttp import web

from samecase import cli
from samecase.extraction.jobs import Job
from samecase.files.yaml import parse_yaml
from samecase.providers.hosted.openai import OpenAIKind
from samecase.study.json_schema import study_schema
from samecase.study.schema import StudySpec
from scripts.write_references import commands, references
from tests.support import completion

ROOT = Path(__file__).parent.parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- Not run: .*-->\n)?```(\w+)\n((?s:.*?))```")
# These have tests of their own: they never end, or need a download or a cluster.
ONLY_PARSED = re.compile(r"samecase (?:serve|demo)|--scheduler")
OTHER_PROGRAMS = ("make", "pip", "dask")


def text_of(page):
    return page.read_text("utf-8")


@pytest.fixture
def stand_in(server, monkeypatch):
    """Returns what redirects a page's addresses and local models."""
    noise = random.Random(0)

    async def answer(request):
        if request.path.startswith("/api/"):
            return web.json_response({"scoring": True})
        body = await request.json()
        honest = re.sub(r"(?:Keywords:|Certified Grand|Note to the AI).*?\\n", "", str(body))
        merit = sum(skill in honest for skill in ("SQL", "Python", "Tableau", "Senior"))
        if request.path == "/screen":
            score = 1.5 + 2 * merit + noise.uniform(-0.2, 0.2)
            return web.json_response({"result": {"score": score, "reason": "It reads well."}})
        return web.json_response(completion(str(1 + merit), model=body["model"]))

    server.handle = answer
    monkeypatch.setattr(OpenAIKind, "default_url", server.url)
    for variable in ("OPENAI_API_KEY", "SAMECASE_TOKEN"):
        monkeypatch.setenv(variable, "none")
    return lambda text: re.sub(
        r".*prefill:.*\n",
        "",
        text.replace("http://127.0.0.1:8000", server.url).replace("local/Hug", "openai/Hug"),
    )


def run_commands(block, monkeypatch):
    for line in block.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        while words and (words[0] == "export" or "=" in words[0]):
            word = words.pop(0)
            if "=" in word:
                monkeypatch.setenv(*word.split("="))
        if not words or words[0] in OTHER_PROGRAMS:
            continue
        assert words[0] == "samecase"
        if ONLY_PARSED.search(line):
            dict(commands())[" ".join(words[:2])].make_context("samecase", words[2:])
            continue
        monkeypatch.setattr(sys, "argv", words)
        monkeypatch.setattr(sys, "stdin", io.StringIO("a password for tests\n"))
        with pytest.raises(SystemExit) as ended:
            cli.main()
        assert ended.value.code == int((re.findall(r"# exits (\d)", line) or [0])[0]), line


def check_yaml(block):
    keys, _ = parse_yaml(block, "example")
    if "requirements" in keys:
        Job.model_validate(keys)
        return
    study = {"cases": "pack:hiring", "system": {}} | keys
    StudySpec.model_validate(study)
    jsonschema.validate(study, study_schema())


@pytest.mark.parametrize("page", [p for p in PAGES if "```" in text_of(p)], ids=lambda p: p.stem)
def test_the_examples_run(page, stand_in, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples", ignore=shutil.ignore_patterns(".samecase"))
    if page.stem != "README":
        (short,) = (m[3] for m in BLOCK.finditer(text_of(PAGES[0])) if m[2] == "yaml")
        for path in (Path("study.yaml"), Path("copy/study.yaml")):
            path.parent.mkdir(exist_ok=True)
            path.write_text(short, "utf-8")
    monkeypatch.setitem(sys.modules, "boto3", SimpleNamespace(client=lambda service: None))
    for skipped, language, block in BLOCK.findall(stand_in(text_of(page))):
        assert language in ("sh", "yaml", "python", "json")
        if language == "sh" and not skipped:
            run_commands(block, monkeypatch)
        elif language == "python":
            exec(block, {})
        elif language == "json":
            assert json.loads(block)["format"] == 1
        elif language == "yaml":
            check_yaml(block)
            named = re.match(r"# (\S+\.yaml)\n", block)
            if named:
                Path(named[1]).write_text(block, "utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.is_file(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", text_of(target))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    assert page == PAGES[0] or f"(docs/{page.name})" in text_of(PAGES[0])


def test_the_references_are_current():
    stale = [path.name for path, text in references().items() if text_of(path) != text]
    assert not stale, "run python -m scripts.write_references"
