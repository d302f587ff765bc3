"""Claude Code's hook payloads, in the shapes that it sends."""

import uuid
from typing import Any

from corpus import listings
from workbench import Site

Payload = dict[str, Any]


def event(site: Site, name: str, **fields: Any) -> Payload:
    """An event of a session that the store has not seen."""
    session = str(uuid.uuid4())
    return {
        "session_id": session,
        "transcript_path": str(site.home / ".claude" / "projects" / "shop" / f"{session}.jsonl"),
        "cwd": str(site.project),
        "permission_mode": "default",
        "hook_event_name": name,
        **fields,
    }


def read(site: Site) -> Payload:
    path, content = _file(site)
    file = {"filePath": path, "content": content, "numLines": content.count("\n"), "startLine": 1}
    return _call("Read", {"file_path": path}, tool_response={"type": "text", "file": file})


def edit(site: Site) -> Payload:
    path, content = _file(site)
    old, new = content[:300], listings.code(site.prose, 400)
    lines = [*(f"-{line}" for line in old.split("\n")), *(f"+{line}" for line in new.split("\n"))]
    return _call(
        "Edit",
        {"file_path": path, "old_string": old, "new_string": new, "replace_all": False},
        tool_response={
            "filePath": path,
            "oldString": old,
            "newString": new,
            "originalFile": content,
            "structuredPatch": [{"oldStart": 1, "newStart": 1, "lines": lines}],
        },
    )


def shell(site: Site, stdout: str) -> Payload:
    response = {"stdout": stdout, "stderr": "", "interrupted": False, "isImage": False}
    return _call("Bash", _command(site), tool_response=response)


def failed_shell(site: Site) -> Payload:
    error = f"Exit code 1\n{listings.traceback(site.prose, 1_500)}"
    return _call("Bash", _command(site), error=error, is_interrupt=False)


def batch(site: Site) -> list[Payload]:
    """Three calls. In a batch, a response is the text that the model was given."""
    return [
        {**read(site), "tool_response": f"1\t{listings.code(site.prose, 6_000)}"},
        {**edit(site), "tool_response": "The file has been updated successfully."},
        {**shell(site, ""), "tool_response": listings.log(site.prose, 2_000)},
    ]


def _call(tool: str, given: Payload, **fields: Any) -> Payload:
    identity = f"toolu_{uuid.uuid4().hex[:24]}"
    return {"tool_name": tool, "tool_input": given, "tool_use_id": identity, **fields}


def _command(site: Site) -> Payload:
    return {"command": listings.command(site.prose), "description": site.prose.sentence(5)}


def _file(site: Site) -> tuple[str, str]:
    return str(site.project / listings.path(site.prose)), listings.code(site.prose, 6_000)
