"""Texts that look random or speak of secrets, and hold none."""

import base64
import string
import sysconfig
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random


def _hex(random: Random, length: int) -> str:
    return random.randbytes(length).hex()[:length]


def _base64(random: Random, size: int) -> str:
    return base64.b64encode(random.randbytes(size)).decode()


def _base62(random: Random, length: int) -> str:
    return "".join(random.choices(string.ascii_letters + string.digits, k=length))


def _uuid(random: Random) -> str:
    return str(uuid.UUID(int=random.getrandbits(128), version=4))


def _package(random: Random) -> str:
    names = "js-tokens jsonwebtoken secretstorage passport keyring token-types auth0 cookie bcrypt"
    return random.choice(names.split())


KINDS: dict[str, list[Callable[[Random], str]]] = {
    "Hashes": [
        lambda r: f"commit {_hex(r, 40)}\nAuthor: Test <test@example.com>",
        lambda r: f"{_hex(r, 7)} Rotate the API token on login",
        lambda r: f"{_hex(r, 64)}  dist/shop-1.2.tar.gz",
        lambda r: f"Digest: sha256:{_hex(r, 64)}",
        lambda r: f'ETag: "{_hex(r, 32)}"',
        lambda r: f"Cache restored from key: linux-pip-{_hex(r, 64)}",
        lambda r: f"256 SHA256:{_base64(r, 32)[:43]} deploy (ED25519)",
        lambda r: f"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{_base64(r, 32)[:43]} deploy",
        lambda r: f"ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABgQ{_base64(r, 384)} deploy",
        lambda r: f'<img src="data:image/png;base64,{_base64(r, 600)}">',
    ],
    "UUIDs and ids": [
        lambda r: f'{{"id": "{_uuid(r)}", "request_id": "{_uuid(r).upper()}"}}',
        lambda r: f"GET /orders/{_uuid(r)}?page=2 200",
        lambda r: f"Idempotency-Key: {_uuid(r)}",
        lambda r: f"traceparent: 00-{_hex(r, 32)}-{_hex(r, 16)}-01",
        lambda r: f"i-{_hex(r, 17)} running subnet-{_hex(r, 17)}",
        lambda r: f"toolu_01{_base62(r, 22)} msg_01{_base62(r, 22)} cs_test_{_base62(r, 58)}",
        lambda r: f"https://docs.example.com/d/1{_base62(r, 8)}/ab_{_base62(r, 34)}/edit",
        lambda r: f"kind: ConfigMap\ndata:\n  id: {_uuid(r)}\n---\nkind: Secret\ntype: Opaque",
        lambda r: f"pod/token-service-{_hex(r, 10)}-{_hex(r, 5)} 1/1 Running",
    ],
    "Paths": [
        lambda r: f"/nix/store/{_hex(r, 32)}-{_package(r)}-1.2/bin/run",
        lambda r: f"dist/assets/{_package(r)}-{_hex(r, 8)}.js  12.4 kB",
        lambda r: f"C:\\Users\\dev\\AppData\\Local\\Temp\\{_uuid(r)}\\secrets.json",
        lambda r: f"src/auth/password.py:{r.randint(1, 900)}: in check_password",
        lambda r: f"TOKEN_FILE=/run/secrets/{_package(r)}",
        lambda r: f"private_key_path: ~/.ssh/id_{_hex(r, 6)}",
        lambda r: f"public/ico-{_package(r)}-large-{r.randint(16, 512)}.svg",
        lambda r: f"docs/API-REFERENCE-FOR-VERSION-{r.randint(1, 30)}.md",
    ],
    "Lock files": [
        lambda r: f'"node_modules/{_package(r)}": {{\n  "integrity": "sha512-{_base64(r, 64)}"\n}}',
        lambda r: f'"dependencies": {{\n  "{_package(r)}": "^{r.randint(1, 20)}.0.2"\n}}',
        lambda r: f"{_package(r)}@4.0.0:\n  resolution: {{integrity: sha512-{_base64(r, 64)}}}",
        lambda r: f"dependencies:\n  {_package(r)}: {r.randint(1, 20)}.1.0",
        lambda r: f'name = "{_package(r)}"\nchecksum = "{_hex(r, 64)}"',
        lambda r: f"{_package(r)}/a.py,sha256=abc_{_base62(r, 39)},{r.randint(1, 9000)}",
        lambda r: f"example.com/{_package(r)} v1.4.0/go.mod h1:{_base64(r, 32)}",
        lambda r: f"{_package(r)}==3.3.3 \\\n    --hash=sha256:{_hex(r, 64)}",
    ],
}


def make_up(random: Random, kind: str, rounds: int) -> list[str]:
    return [make(random) for make in KINDS[kind] for _ in range(rounds)]


def standard_library() -> Iterator[str]:
    """Each module of this Python, without the tests, which do hold passwords and keys."""
    top = Path(sysconfig.get_path("stdlib"))
    for path in sorted(top.rglob("*.py")):
        if {"test", "tests", "idle_test", "site-packages"}.isdisjoint(path.relative_to(top).parts):
            yield path.read_text(encoding="utf-8", errors="replace")
