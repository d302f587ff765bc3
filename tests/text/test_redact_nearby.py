"""Credentials known by the words near them, by their command, or by having been removed before."""

import string
from random import Random

import pytest

from memdeck.text.redact.recurring import RemovedValues
from memdeck.text.redact.redaction import clean, excerpt, has_private, without_printed
from memdeck.text.redact.vocabulary import CODE, SUBJECTS

VALUE = "Zq7vKx93mWp2"


def generated(random):
    return "".join(random.choices(string.ascii_letters + string.digits, k=random.randint(16, 40)))


def test_a_generated_value_is_removed_before_or_after_every_word():
    random = Random(1)
    for word in SUBJECTS:
        value = generated(random)
        assert value not in clean(f"so {word} over there, {value} then")
        assert value not in clean(f"take {value} as the {word}")
        assert value in clean(f"so over there, {value} then")


def test_a_number_is_removed_after_every_word_for_a_code():
    for word in (word for word, subject in SUBJECTS.items() if subject == CODE):
        assert clean(f"{word} 739184 please") == f"{word} [redacted] please"


@pytest.mark.parametrize(
    "text",
    [
        "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b Rotate the token",
        "the token fix is in commit 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b",
        "the password form is in src/auth/LoginForm2.tsx",
        "passwords are hashed with argon2id since v2.14.1",
        "--- PASS: TestFizzBuzz (0.00s)",
        "the key request id is req_Zq7vKx93mWp2Zq7vKx93",
        'let key = account.key(); msg!(format!("key {}", key));',
        "the token account works with Token2022",
        "the verification code fails with error 6035",
        "example.com/js-tokens v1.4.0/go.mod h1:W0cVoEzNtmTq7vKx93mWp2Zq7vKx93mWp2Zq7vKx93m=",
        "pin the version that came out in 2024",
        "mkdir -p build2024 && docker run -p 8080:8080 app",
        "git clone git@example.com:shop/api2.git",
    ],
)
def test_what_only_stands_near_such_a_word_is_kept(text):
    assert clean(text) == text


@pytest.mark.parametrize(
    ("command", "output", "kept"),
    [
        ("echo $DB_PASSWORD", "swordfish\n", "[redacted]\n"),
        ("ssh build 'cat /run/secrets/db'", "swordfish", "[redacted]"),
        ("vault kv get kv/shop", f"db   {VALUE}\nport 5432", "db   [redacted]\nport 5432"),
        ("echo $PWD $HOME", VALUE, VALUE),
        ("cat src/token.go", VALUE, VALUE),
        ("git log --format=%s -- secrets", VALUE, VALUE),
        ("gh auth token", "no token was found", "no token was found"),
    ],
)
def test_an_output_is_judged_by_its_command(command, output, kept):
    assert without_printed(command, output) == kept


def test_a_removed_value_is_known_by_its_fingerprint_in_any_surroundings():
    random = Random(2)
    places = ["§", "a § b", "x=§&y", '"a\\n§"', "run -p§", "q%3D§", "(§).", "これは§です", "a:§@b"]
    for _ in range(200):
        value = generated(random)[: random.randint(6, 30)] + random.choice(["", "!", "#a", " b1"])
        with RemovedValues() as removed:
            clean(f"<private>{value}</private>")
        place = random.choice(places)
        with RemovedValues(removed.new):
            assert clean(place.replace("§", value)) == place.replace("§", "[redacted]")


def test_a_fingerprint_does_not_single_out_a_pin():
    with RemovedValues() as removed:
        clean("the PIN is 7391")
    fitting = [pin for pin in range(10_000) if removed.find(f"{pin:04}")]
    assert 7391 in fitting and len(fitting) > 20


@pytest.mark.parametrize(
    "text", ["POSTGRES_PASSWORD=postgres", "DB_USER=keycloak\nDB_PASS=keycloak"]
)
def test_a_password_that_is_an_everyday_word_is_not_sought_elsewhere(text):
    with RemovedValues():
        assert clean(text).endswith("=[redacted]")
        assert clean("restart postgres and keycloak") == "restart postgres and keycloak"


def test_a_tag_in_backticks_is_a_mention_unless_something_closes_it():
    mention = "Put it between `<private>` and `</private>`, or in `<Private>`"
    assert clean(mention) == mention and not has_private(mention)
    assert clean("a `<private>` b</private> c") == "a ` c"


@pytest.mark.parametrize(
    "host", ["//ora.internal:1521/HR", "ora:1521:HR", "(DESCRIPTION=(ADDRESS="]
)
def test_the_password_in_an_oracle_login_is_removed(host):
    assert clean(f"jdbc:oracle:thin:hr/tiger77@{host}") == f"jdbc:oracle:thin:hr/[redacted]@{host}"


@pytest.mark.parametrize("is_named_last", [True, False])
def test_a_value_that_one_end_of_a_long_text_names_is_removed_from_the_other(is_named_last):
    ends = [f"try {VALUE} there", f"password={VALUE}"][:: 1 if is_named_last else -1]
    with RemovedValues():
        kept = excerpt(("\nand so on" * 5_000 + "\n").join(ends), 2_000, both_ends=True)
    assert "try [redacted] there" in kept and VALUE not in kept
