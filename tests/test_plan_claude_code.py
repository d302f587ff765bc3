"""Plans and directives under the real Claude Code, with a scripted model."""

import json
import sys

import pytest
from planning import BUCKET, DOCS, PROSE, TESTS, refined

if sys.platform == "win32":
    pytest.skip("the harness for real agents needs a POSIX system", allow_module_level=True)

from real_agents import ClaudeCode


@pytest.fixture
def claude(user, project, cli):
    agent = ClaudeCode(user, project)
    cli("install")
    return agent


def use(name, **given):
    return {"tool": f"mcp__memdeck__{name}", "input": given}


def test_after_compaction_the_model_has_the_request_the_open_steps_and_the_directives(claude):
    claude.run(
        "throttle the checkout",
        use("plan", action="set", **refined()),
        use("directive", action="add", slug="cents", demand="Keep prices in whole cents"),
        use("plan", action="step", id=1, status="done"),
    )
    summary = {"<summary>": [{"text": "<summary>We began.</summary>"}]}
    claude.run("/compact", flags=["--continue"], script=summary)
    (request,) = claude.run("carry on", flags=["--continue"]).requests
    said = json.dumps(request, ensure_ascii=False)
    for part in (
        *("We began.", "Current request: throttle the checkout", f"Done: {BUCKET}"),
        *(f"- [ ] 2. {TESTS}", f"- [ ] 3. {DOCS}", "[standing] Keep prices in whole cents"),
    ):
        assert part in said


def test_a_scripted_run_is_advised_and_never_refused(claude, cli):
    cli("config", "enforce", "block")
    cli("plan-set", "--raw", PROSE)
    run = claude.run("good morning")
    assert (run.stdout.strip(), len(run.requests)) == ("Done.", 1)
    assert cli("sql", "SELECT occasion FROM deliveries", "--json").out.count("advice") == 1
