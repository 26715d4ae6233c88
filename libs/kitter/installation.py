"""How to add an extra to this very installation of kitter."""

import json
import shlex
import sys
from importlib import metadata
from typing import Any
from urllib.parse import unquote, urlsplit


def install_line(extra: str) -> str:
    """From the checkout, wheel or git commit that kitter came from, since no registry has it."""
    match _origin():
        case {"url": url, "dir_info": {"editable": True}}:
            arguments = ["--editable", f"{unquote(urlsplit(url).path)}[{extra}]"]
        case {"url": url, "vcs_info": {"vcs": system, "commit_id": commit}}:
            with_host = url.replace("file:///", "file://localhost/")  # Older pips refuse it otherwise.
            arguments = [f"kitter[{extra}] @ {system}+{with_host}@{commit}"]
        case {"url": url}:
            arguments = [f"kitter[{extra}] @ {url}"]
        case _:  # pip then takes the installed kitter, and adds only what the extra needs.
            arguments = [f"kitter[{extra}]"]
    return shlex.join([sys.executable, "-m", "pip", "install", *arguments])


def _origin() -> Any:
    """As PEP 610 records it."""
    return json.loads(metadata.distribution("kitter").read_text("direct_url.json") or "{}")
