import random
import tomllib

import pytest

from memdeck.wiring import toml_edit

PLACE = ("mcp_servers", "memdeck")
SERVER = {"command": 'C:\\d\'Arc "记忆"\\python', "args": ["-I", "mcp"]}
PIECES = [
    "# a comment\n",
    "\n",
    "[profiles.fast]  # mine\nmodel = 'o9'\n",
    '[mcp_servers.docs]\ncommand = "docs"\n',
    "[mcp_servers.docs2]\n[mcp_servers.docs2.env]\nA = '1'\n",
    "[[skills.config]]\npath = 'x'\n",
    '[notes]\ntext = """\n[mcp_servers.memdeck]\n"""\n',
    "[grid]\nrows = [\n  [1],\n  [2]\n]\n",
    '[projects."/home/dev/shop"]\ntrust_level = "trusted"\n',
]


def parsed(text):
    return tomllib.loads(text.removeprefix("\ufeff"))


@pytest.mark.parametrize("seed", range(60))
def test_remove_is_the_inverse_of_insert(seed):
    pick = random.Random(seed)
    text = "".join(pick.sample(PIECES, pick.randrange(len(PIECES))))
    text = pick.choice(["", "\ufeff"]) + pick.choice([text, text.rstrip("\n")])
    text = text.replace("\n", pick.choice(["\n", "\r\n"]))
    inserted = toml_edit.insert(text, PLACE, SERVER)
    assert inserted.startswith(text)
    assert parsed(inserted)["mcp_servers"]["memdeck"] == SERVER
    assert toml_edit.remove(inserted, PLACE) == text


@pytest.mark.parametrize(
    "text",
    [
        "mcp_servers = {}\n",
        'mcp_servers = {docs = {command = "docs"}}  # mine\n',
        'mcp_servers.docs.command = "docs"\n',
        '[mcp_servers]\ndocs = { command = "docs" }\n',
    ],
)
def test_other_ways_to_write_the_servers(text):
    inserted = toml_edit.insert(text, PLACE, SERVER)
    assert parsed(inserted)["mcp_servers"] == {**parsed(text)["mcp_servers"], "memdeck": SERVER}
    assert toml_edit.remove(inserted, PLACE) == text


def test_what_comes_later_keeps_its_comments_and_a_subtable_goes_too():
    later = '\n# trusted since May\n[projects."/shop"]\ntrust_level = "trusted"\n'
    tools = '\n[mcp_servers."memdeck".tools.forget]\napproval_mode = "prompt"\n'
    text = toml_edit.insert("a = 1\n", PLACE, SERVER) + later + tools
    text = toml_edit.replace(text, (*PLACE, "command"), "python")
    assert toml_edit.remove(text, PLACE) == "a = 1\n" + later


@pytest.mark.parametrize("text", ["a = 1\na = 2", "[a]\nb = 1\n[a.b]", "a = " + "[" * 5000])
def test_bad_text_raises_value_error(text):
    with pytest.raises(ValueError):
        toml_edit.loads(text)


@pytest.mark.parametrize(
    "own",
    [
        '[mcp_servers.memdeck]\nrows = [\n  ["a"]\n]\n',
        '[mcp_servers.memdeck]\nnote = """\n[a]\n"""\n',
    ],
)
def test_a_line_that_only_looks_like_a_header_does_not_end_the_table(own):
    later = "# mine\n[notes]\n"
    assert toml_edit.remove(own + later, PLACE) == later


def test_a_server_in_dotted_keys_and_a_subtable_leaves_the_next_comment():
    own = 'memdeck.command = "python"\n[mcp_servers.memdeck.env]\nA = "1"\n'
    later = "# mine\n[notes]\n"
    assert toml_edit.remove(f"[mcp_servers]\n{own}{later}", PLACE) == f"[mcp_servers]\n{later}"
