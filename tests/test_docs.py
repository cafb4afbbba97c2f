"""The examples in the README and the manual run as they are written."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import quaysim as qs
from quaysim.cli.shipped import shipped_examples

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
NAVIGATION = (ROOT / "mkdocs.yml").read_text(encoding="utf-8")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def found_in(page, pattern):
    return re.findall(pattern, page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def blocks(page, opening):
    return found_in(page, rf"^```{opening}(?: [^\n]*)?\n(.*?)^```")


def write_titled_files(page, folder):
    for name, content in found_in(page, r'^```\w+ title="(\w+\.(?:py|csv))"\n(.*?)^```'):
        (folder / name).write_text(content, encoding="utf-8")


def run(*arguments, cwd):
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=name_of)
def test_the_python_examples_run_and_print_what_the_page_shows(page, tmp_path):
    write_titled_files(page, tmp_path)
    (tmp_path / "page.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    printed = run("page.py", cwd=tmp_path)
    for shown in blocks(page, 'text title="Output"'):
        assert shown in printed


def commands(page):
    return [line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("quaysim ")]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=name_of)
def test_the_commands_run(page, tmp_path):
    write_titled_files(page, tmp_path)
    for command in commands(page):
        run("-m", *shlex.split(command, comments=True), cwd=tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_files_that_exist(page):
    targets = found_in(page, r"\]\((?!https?:|#)([^)#]+)")
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_has_every_public_name():
    listed = {name for page in DOCS.glob("reference/*.md") for name in found_in(page, r"^::: quaysim\.(\w+)$")}
    assert listed == set(qs.__all__)


def test_the_navigation_has_every_page():
    pages = {page.relative_to(DOCS).as_posix() for page in DOCS.rglob("*.md")}
    assert set(re.findall(r"[\w/-]+\.md$", NAVIGATION, re.MULTILINE)) == pages


def test_the_tutorial_and_the_guides_are_short_and_open_with_something_to_see():
    guides = re.findall(r"[\w/-]+\.md$", NAVIGATION.split("  - Guides:")[1].split("  - Examples:")[0], re.MULTILINE)
    texts = {name: (DOCS / name).read_text(encoding="utf-8") for name in ["tutorial.md", *guides]}
    assert sum(len(text.split()) for text in texts.values()) < 20_000
    openings = {name: re.split(r"^```|^!\[", text, flags=re.MULTILINE)[0] for name, text in texts.items()}
    assert [name for name, opening in openings.items() if len(opening.split()) > 130] == []


def test_the_overview_has_every_example():
    assert set(found_in(DOCS / "examples.md", r"^\| \[?`(\w+)`")) == set(shipped_examples())
