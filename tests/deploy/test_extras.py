"""Each image has only its service's extra, so that extra has to hold all that the service can import."""

import re
import tomllib
from importlib import metadata

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from kitter.access.identity import SERVICES
from support.kubernetes import ROOT

DOCKERFILE = (ROOT / "Dockerfile").read_text()
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PROVIDERS = metadata.packages_distributions()
NEVER_REACHED = {"state": {"onnxruntime", "PIL"}, "console": {"PIL"}}
"""Imported within functions that the service does not call."""


@pytest.mark.parametrize("service", [*SERVICES, "simulator"])
def test_a_services_image_has_every_library_that_its_code_can_import(service, imports):
    (stage,) = re.findall(rf"^FROM core AS {service}$(.*?)^ENTRYPOINT", DOCKERFILE, re.MULTILINE | re.DOTALL)
    installed = with_dependencies(Requirement(f"kitter[{','.join(re.findall(r'add-kitter (.+)', stage))}]"))
    reached = imports.find_upstream_modules(f"kitter_{service}", as_package=True)
    libraries = {name: set(map(canonicalize_name, PROVIDERS[name])) for name in reached & PROVIDERS.keys()}
    assert {name for name, providers in libraries.items() if not providers & installed} <= NEVER_REACHED.get(
        service, set()
    )


@pytest.fixture(scope="module")
def imports():
    packages = (f"kitter_{name}" for name in (*SERVICES, "simulator"))
    return grimp.build_graph("kitter", *packages, include_external_packages=True, cache_dir=None)


def with_dependencies(wanted):
    """The names of all that pip would install for a requirement."""
    seen, open_ones = set(), [wanted]
    while open_ones:
        each = open_ones.pop()
        for extra in ("", *each.extras):
            if (name := canonicalize_name(each.name), extra) not in seen:
                seen.add((name, extra))
                if name == "kitter":
                    listed = PROJECT["optional-dependencies"][extra] if extra else PROJECT["dependencies"]
                else:
                    listed = metadata.requires(name) or ()
                needs = map(Requirement, listed)
                open_ones += [need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})]
    return {name for name, _ in seen}
