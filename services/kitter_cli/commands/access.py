"""`kitter access`: issue, renew and revoke the credentials of a deployed cell. Run where its authority's key is."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from kitter.errors import BadInput, NotFound, unknown_name
from kitter_cli.output import JsonOption, print_json, print_result, tell

app = typer.Typer(help="Let people and API clients into a deployed cell.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="Of a person or an API client: small letters, digits and hyphens.")]
Authority = Annotated[Path, typer.Option(envvar="KITTER_AUTHORITY", help="The folder with tls.key and tls.crt.")]
Days = Annotated[float, typer.Option(min=0.001, max=3650, help="How long the certificate holds.")]
Out = Annotated[Path | None, typer.Option(metavar="FILE.pem", help="Without it, the profile goes to standard output.")]


@app.command()
def add(
    name: Name,
    role: Annotated[str, typer.Option(help="viewer, operator, engineer or station.")],
    authority: Authority,
    days: Days = 365,
    out: Out = None,
) -> None:
    """Make a profile, which `--cell` takes."""
    _admit(name, role.lower(), authority, days, out)


@app.command()
def renew(name: Name, authority: Authority, days: Days = 365, out: Out = None) -> None:
    """Make a new profile with the same role. The old one is refused from then on."""
    _admit(name, None, authority, days, out)


@app.command()
def login(name: Name, role: Annotated[str, typer.Option(help="viewer, operator or engineer.")]) -> None:
    """Give someone a login for the console, or a new password or role. Asks for the password, or reads one line."""
    from kitter.access.identity import Identity
    from kitter.access.people import LOGIN_ROLES, MIN_PASSWORD, Login, changing_people, hash_password
    from kitter.home import Home
    from kitter.settings import read_settings

    settings, name, role = read_settings(), name.lower(), role.lower()
    if role not in LOGIN_ROLES:
        raise BadInput(f"{unknown_name('role', role, LOGIN_ROLES)}; a login's roles are {', '.join(LOGIN_ROLES)}")
    identity = Identity(settings.cell_id, role, name)
    if sys.stdin.isatty():
        password = typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        password = sys.stdin.readline().rstrip("\r\n")
    if len(password) < MIN_PASSWORD:
        raise BadInput(f"the password needs at least {MIN_PASSWORD} characters")
    with changing_people(Home(settings.home)) as listed:
        listed.logins[identity.person] = Login(role=role, password_hash=hash_password(password))
    print_result(f"{name} can log in to the console as {role}")


@app.command()
def revoke(name: Name) -> None:
    """Refuse a profile from its next call on, and end a login."""
    from kitter.access.people import changing_people
    from kitter.home import Home
    from kitter.settings import read_settings

    with changing_people(Home(read_settings().home)) as listed:
        if not any([listed.people.pop(name, None), listed.logins.pop(name, None)]):
            raise NotFound(unknown_name("person", name, [*listed.people, *listed.logins]))
    print_result(f"{name} is revoked")


@app.command("list")
def list_people(as_json: JsonOption = False) -> None:
    """Show who is let in."""
    from kitter.access.people import read_people
    from kitter.home import Home
    from kitter.settings import read_settings

    listed = read_people(Home(read_settings().home))
    people = sorted(listed.people.items())
    logins = [{"name": name, "role": login.role} for name, login in sorted(listed.logins.items())]
    rows = [{"name": name, "role": person.role, "expires": f"{person.expires:%Y-%m-%d}"} for name, person in people]
    if as_json:
        print_json({"people": rows, "logins": logins})
    else:
        for row in rows:
            print_result("{name:24} {role:9} until {expires}".format_map(row))
        for row in logins:
            print_result("{name:24} {role:9} with a password".format_map(row))


@app.command()
def issue(
    service: Annotated[str, typer.Argument(help="A service, nats or admin.")],
    out: Annotated[Path, typer.Option(metavar="FILE.pem")],
    authority: Authority,
    days: Days = 730,
) -> None:
    """Make or renew the profile of one of the cell's own services. It reads the file when it starts."""
    from kitter.access import authority as authorities
    from kitter.access.identity import Identity
    from kitter.files.text import replacing
    from kitter.settings import read_settings

    settings = read_settings()
    identity = Identity(settings.cell_id, service)
    hosts = [settings.public_host] if settings.public_host and service == "console" else []
    issued = authorities.Authority.read(authority).issue(identity, days, settings.addresses, hosts)
    with replacing(out, private=True) as file:
        file.write(issued.profile)


@app.command("init")
def make_authority(authority: Authority) -> None:
    """Make a certificate authority, unless the folder holds one."""
    from kitter.access import authority as authorities

    if not (authority / "tls.crt").exists():
        authorities.Authority.create(authority)


@app.command("nats-config")
def nats_config(
    profile: Annotated[Path, typer.Argument(help="Where nats-server will find the profile issued for nats.")],
    store: Annotated[Path, typer.Option(help="Where it will keep the logs.")],
    out: Annotated[Path, typer.Option(metavar="FILE.conf")],
) -> None:
    """Write a nats-server configuration with TLS and a user for each service of this cell and its guests."""
    from kitter.files.text import replacing
    from kitter.launch.nats_config import deployed_config
    from kitter.settings import read_settings

    config = deployed_config(read_settings(), store, profile)
    with replacing(out) as file:
        file.write(json.dumps(config, indent=2, ensure_ascii=False).encode())


def _admit(name: str, role: str | None, folder: Path, days: float, out: Path | None) -> None:
    """With no `role`, they must be known already."""
    from kitter.access import authority
    from kitter.access.identity import SERVICES, Identity
    from kitter.access.people import Person, changing_people
    from kitter.access.profile import fingerprint
    from kitter.files.text import replacing
    from kitter.home import Home
    from kitter.settings import read_settings

    settings = read_settings()
    addresses = {
        service: f"{settings.public_host}:{address.rpartition(':')[2]}" if settings.public_host else address
        for service, address in settings.addresses.items()
        if service in SERVICES
    }
    with changing_people(Home(settings.home)) as listed:
        people = listed.people
        if role and name in people:
            raise BadInput(f"{name!r} has a profile already; renew or revoke it")
        if not role and name not in people:
            raise NotFound(unknown_name("person", name, people))
        identity = Identity(settings.cell_id, role or people[name].role, name)
        issued = authority.Authority.read(folder).issue(identity, days, addresses)
        if out:
            with replacing(out, private=True) as file:
                file.write(issued.profile)
        else:
            sys.stdout.write(issued.profile.decode())
        people[name] = Person(
            role=identity.role, fingerprint=fingerprint(issued.certificate), expires=issued.heading.expires
        )
    tell(
        f"{name} is let in as {identity.role} until {issued.heading.expires:%Y-%m-%d}; the profile holds a private key"
    )
