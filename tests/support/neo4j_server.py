"""A real Neo4j Community server on loopback, from jars that Maven fetches once into the user's cache."""

import hashlib
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import neo4j
import pytest
from filelock import FileLock
from neo4j.exceptions import DriverError, TransientError
from platformdirs import user_cache_path

from kitter.launch.ports import reserved_address
from kitter.launch.tether import tethered
from support.commands import eventually

POM = Path(__file__).with_name("neo4j-pom.xml")
PASSWORD = "only-for-tests"


def jars():
    if not (shutil.which("java") and shutil.which("mvn")):
        pytest.fail("Neo4j needs Java and Maven: sudo apt-get install default-jre-headless maven", pytrace=False)
    folder = user_cache_path("kitter", ensure_exists=True) / f"neo4j-{hashlib.sha256(POM.read_bytes()).hexdigest()[:8]}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            partial = folder.with_suffix(".partial")
            goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
            options = [f"-DoutputDirectory={partial}", "-DincludeScope=runtime"]
            subprocess.run(["mvn", "-q", "-B", "-f", POM, goal, *options], check=True)
            partial.rename(folder)
    return folder


def command(folder, address, *java_options):
    """Also writes its settings and its password into `folder`."""
    settings = {
        "server.bolt.listen_address": address,
        "server.bolt.advertised_address": address,
        "server.bolt.enabled": "true",
        "server.bolt.connection_keep_alive": "2500ms",
        "server.bolt.connection_keep_alive_for_requests": "ALL",
        "server.bolt.connection_keep_alive_streaming_scheduling_interval": "500ms",
        "server.http.enabled": "false",
        "server.memory.pagecache.size": "256m",
        "db.tx_log.preallocate": "false",
        "dbms.usage_report.enabled": "false",
    }
    (folder / "neo4j.conf").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    (folder / "password").write_text(f"{PASSWORD}\n")
    java = [shutil.which("java"), "-Xmx1g", *java_options, "-cp", f"{jars()}/*"]
    server = ["org.neo4j.server.CommunityEntryPoint", "--console-mode"]
    return [*java, *server, f"--home-dir={folder}", f"--config-dir={folder}"]


@contextmanager
def neo4j_server(folder, *java_options):
    """Yields the environment variables by which kitter finds it."""
    with reserved_address() as address:
        with (folder / "output").open("w") as output:
            server = subprocess.Popen(tethered(*command(folder, address, *java_options)), stdout=output, stderr=output)
        try:
            eventually(lambda: server.poll() is not None or "Started." in (folder / "output").read_text(), within_s=120)
            assert server.poll() is None, (folder / "output").read_text()
            set_password(address)
            yield {"KITTER_NEO4J_URL": f"bolt://{address}", "KITTER_NEO4J_PASSWORD_FILE": str(folder / "password")}
        finally:
            server.kill()
            server.wait()


def cypher(url, query):
    with neo4j.GraphDatabase.driver(url, auth=("neo4j", PASSWORD)) as driver:
        return [record.values() for record in driver.execute_query(query, database_="neo4j").records]


def set_password(address):
    query = f"ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO '{PASSWORD}'"
    eventually(lambda: _answers(address, "neo4j", "system", query), within_s=120)


def until_it_answers(address):
    eventually(lambda: _answers(address, PASSWORD, "neo4j", "RETURN 1"), within_s=120)


def _answers(address, password, database, query):
    with (
        suppress(DriverError, TransientError),
        neo4j.GraphDatabase.driver(f"bolt://{address}", auth=("neo4j", password)) as driver,
        driver.session(database=database) as session,
    ):
        return session.run(query).consume()
