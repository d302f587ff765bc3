"""A long JSON text, which another parser reads, gives what a short one does."""

import json

import pytest
from conftest import bash, observations, payload, raw_hook

from memdeck.text import jsontext

PAD = " " * 60_000


@pytest.mark.parametrize(
    "value", ['"对\\u8d26\\n"', '"\\ud83d"', '"\\ud83d\\ude9a"', "[1, -2.5e3, true, null, {}]"]
)
@pytest.mark.parametrize("shape", ['{"a": %s}\r\n', '\n{"a": %s}'])
def test_length_changes_no_value(shape, value):
    assert jsontext.loads(shape % (PAD + value)) == jsontext.loads(shape % value)
    assert jsontext.loads(shape % value) == json.loads(shape % value)


@pytest.mark.parametrize("text", ["", '{"a": ', '{"a": 1} {}', '"open', "[" * 100_000], ids=len)
def test_a_long_text_that_is_malformed_is_refused(text):
    with pytest.raises(ValueError, match=r"char \d|too deeply"):
        jsontext.loads(text + PAD)


def test_a_hook_takes_a_long_payload_and_names_the_fault_of_a_torn_one(store):
    data = json.dumps(payload("PostToolUse", **bash("ls", "a.py\n" * 20_000))).encode()
    raw_hook(data)
    assert [entry.text for entry in observations(store)] == ["ls"]
    assert "not understood" in raw_hook(data[:-9_000])["systemMessage"]
