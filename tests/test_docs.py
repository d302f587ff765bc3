import re
import runpy
import shlex
from pathlib import Path

import pytest
from conftest import memdeck

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("maker", ["make_reference.py", "make_agent_tables.py"])
def test_what_is_generated_is_up_to_date(maker):
    script = runpy.run_path(str(ROOT / "docs" / maker))
    assert script["PATH"].read_text(encoding="utf-8") == script["render"]()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("name", ["memories.md"])
def test_a_pages_examples_run(project, name):
    blocks = re.findall(
        r"```sh\n(.*?)```", (ROOT / "docs" / name).read_text(encoding="utf-8"), re.S
    )
    commands = [shlex.split(line, comments=True) for line in "".join(blocks).splitlines()]
    assert commands
    for program, *arguments in commands:
        assert program == "memdeck"
        assert memdeck(*arguments).stdout
