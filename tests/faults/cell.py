"""A simulated cell as it is deployed, with Neo4j, but with every process and every link within the run's reach."""

import asyncio
import json
import os
import shutil
import signal
import sys
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import psutil

from faults.machine import Cable, Disk, WallClock
from kitter.access.identity import SERVICES
from kitter.files.documents import to_yaml
from kitter.home import Home
from kitter.launch.nats_binary import ensure_nats_server
from kitter.launch.nats_config import local_config
from kitter.launch.ports import own_loopback_host, reserved_address
from kitter.launch.process import Supervised
from kitter.runtime.service import Runtime
from kitter.settings import Settings
from kitter.simulation.layout import CAMERA_PORT, simulated_cell
from kitter.simulation.lessons import teach_stacks
from kitter.simulation.scenario import write_scenario
from support import neo4j_server

CLOCK_RATE = 3


class Cell:
    """Whatever ends is started again, as by the launcher or by Kubernetes."""

    def __init__(self, folder):
        self.folder = folder
        self.processes, self.cables = {}, {}
        self.starts, self.kills = Counter(), Counter()
        self._supervisors = {}

    @classmethod
    @asynccontextmanager
    async def running(cls, folder, scenario):
        """Each process's output is left in `folder`."""
        cell = cls(folder)
        async with AsyncExitStack() as stack:
            cell.disk = stack.enter_context(Disk(folder / "home"))
            cell.neo4j_disk = stack.enter_context(Disk(folder / "neo4j"))
            cell.wall_clock = WallClock(folder)
            await cell._lay_cables(stack)
            cell._install(scenario)
            stack.push_async_callback(cell._stop_all)
            for name in cell.processes.keys() - {"graph"}:
                cell._supervise(name)
            await asyncio.to_thread(neo4j_server.set_password, cell.addresses["neo4j"])
            cell._supervise("graph")
            addresses = cell._addresses_for("simulator")
            cell.runtime = await Runtime.connect(
                "witness", Settings(home=cell.disk.path, addresses=addresses, clock_rate=CLOCK_RATE)
            )
            stack.push_async_callback(cell.runtime.close)
            yield cell

    def kill(self, name):
        self.kills[name] += 1
        os.kill(self.processes[name].pid, signal.SIGKILL)

    def kill_robot_link(self):
        for child in psutil.Process(self.processes["motion"].pid).children():
            with suppress(psutil.NoSuchProcess):
                child.kill()

    @asynccontextmanager
    async def away(self, name):
        self.kill(name)
        self._supervisors[name].cancel()
        yield
        await asyncio.wait([self._supervisors[name]])
        self._supervise(name)

    @asynccontextmanager
    async def frozen(self, name):
        os.kill(pid := self.processes[name].pid, signal.SIGSTOP)
        yield
        os.kill(pid, signal.SIGCONT)

    async def until_neo4j_answers(self):
        await asyncio.to_thread(neo4j_server.until_it_answers, self.addresses["neo4j"])

    async def _lay_cables(self, stack):
        self._host = own_loopback_host()
        listeners = ("nats", "neo4j", "page", "simulator", *SERVICES)
        self.addresses = {name: stack.enter_context(reserved_address()) for name in listeners}
        servers = {name: self.addresses[name] for name in ("neo4j", *SERVICES)}
        servers |= {f"{name}-nats": self.addresses["nats"] for name in SERVICES}
        servers["camera"] = f"{self._host}:{CAMERA_PORT}"
        self.cables = {name: await stack.enter_async_context(Cable.to(server)) for name, server in servers.items()}

    def _addresses_for(self, service):
        cabled = {name: self.cables[name].address for name in SERVICES if name != service}
        if service in SERVICES:
            cabled["nats"] = self.cables[f"{service}-nats"].address
        return {name: address for name, address in self.addresses.items() if name != "neo4j"} | cabled

    def _install(self, scenario):
        folder, home = self.folder, Home(self.disk.path)
        home.claim("simulated")
        shutil.copytree(home.path, folder / "world", dirs_exist_ok=True)  # The simulator is not on the cell's disk.
        bench = simulated_cell(scenario.recipes, self._host, CLOCK_RATE)
        teach_stacks(bench, scenario.recipes, home.views)
        write_scenario(folder / "scenario.json", scenario)
        (folder / "bench.yaml").write_text(text := to_yaml(bench))
        (folder / "cell.yaml").write_text(text.replace(f"{self._host}:{CAMERA_PORT}", self.cables["camera"].address))
        (folder / "nats.conf").write_text(json.dumps(local_config(self.addresses["nats"], home.log, home.secret())))
        self._add("nats", [str(ensure_nats_server(None)), "--config", str(folder / "nats.conf")], {})
        quick = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
        self._add("neo4j", neo4j_server.command(self.neo4j_disk.path, self.addresses["neo4j"], *quick), {})
        settings = {
            "HOME": home.path,
            "CELL_KIND": "simulated",
            "CELL_FILE": folder / "cell.yaml",
            "CLOCK_RATE": CLOCK_RATE,
            "NEO4J_URL": f"bolt://{self.cables['neo4j'].address}",
            "NEO4J_PASSWORD_FILE": self.neo4j_disk.path / "password",
        }
        for name in SERVICES:
            self._add_service(name, settings, self.wall_clock.environment)
        world = {
            "HOME": folder / "world",
            "CELL_FILE": folder / "bench.yaml",
            "SCENARIO_FILE": folder / "scenario.json",
        }
        self._add_service("simulator", settings | world, {})

    def _add_service(self, name, settings, environment):
        settings = settings | {"ADDRESSES": json.dumps(self._addresses_for(name))}
        variables = {f"KITTER_{key}": str(value) for key, value in settings.items()}
        threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        self._add(name, [sys.executable, "-P", "-m", f"kitter_{name}"], variables | threads | environment)

    def _add(self, name, command, variables):
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("KITTER_")}
        self.processes[name] = Supervised(name, command, inherited | variables, self.folder / f"{name}.log")

    def _supervise(self, name):
        self._supervisors[name] = asyncio.create_task(
            self.processes[name].keep_running(lambda: self.starts.update([name]))
        )

    async def _stop_all(self):
        for name, supervisor in self._supervisors.items():
            with suppress(ProcessLookupError):
                if self.processes[name].pid and not supervisor.done():
                    self.kill(name)
            supervisor.cancel()
        await asyncio.wait(self._supervisors.values())
