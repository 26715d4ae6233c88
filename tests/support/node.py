"""Stands in for a kubelet where no container can run: each container's own command, as a process.

Volumes are folders and each pod has a loopback address. Images, probes and network policies play no part.
"""

import base64
import io
import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import kitter.example
from kitter.access.identity import MACHINE_ROLES
from kitter.launch.nats_binary import ensure_nats_server
from kitter.launch.ports import own_loopback_host
from kitter.launch.tether import tethered
from support.neo4j_server import jars

_NOW = "2027-01-01T00:00:00Z"
_HOST = re.compile(r"(?<![\w-])([a-z]+-[a-z0-9]+)(?=:\d)|^([a-z]+-simulator)$")


class Node:
    def __init__(self, cluster, folder, environment):
        self.address_of = {f"{cell}-{role}": own_loopback_host() for cell in "ab" for role in (*MACHINE_ROLES, "neo4j")}
        self.processes = {}
        self.outputs = {}
        self.variables_of_release = defaultdict(dict)
        self._cluster, self._folder, self._running = cluster, folder, {}
        self._images = defaultdict(lambda: self._admin_image)
        programs = self._programs()
        self._admin_image = {
            "/bin/busybox": programs / "busybox",
            "/example-models": Path(kitter.example.__file__).with_name("models"),
        }
        path = os.pathsep.join(map(str, (programs, Path(sys.executable).parent, os.environ["PATH"])))
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("KITTER_")}
        self._environment = (
            inherited | environment | {"PATH": path, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        )
        self._stopped = threading.Event()
        self._hooks = threading.Thread(target=self._run_hooks)

    def __enter__(self):
        self._hooks.start()
        return self

    def __exit__(self, *_):
        self._stopped.set()
        for name in list(self.processes):
            self.stop(name)
        self._hooks.join()

    def prepare(self, name):
        spec = self._cluster.call(f"statefulsets/{name}")["spec"]["template"]["spec"]
        self._running[name] = self._initialised(name, spec)

    def start(self, *names):
        with ThreadPoolExecutor(2) as preparing:
            list(preparing.map(self.prepare, names))
        for name in names:
            self._spawn(name)

    def restart_ended(self):
        for name in [name for name, process in self.processes.items() if process.poll() is not None]:
            self._spawn(name)

    def _spawn(self, name):
        command, environment = self._running[name]
        with self.outputs[name].open("a") as output:
            self.processes[name] = subprocess.Popen(
                tethered("/usr/bin/env", *command), env=environment, stdout=output, stderr=output
            )

    def stop(self, name):
        with self.processes.pop(name) as process:
            process.kill()

    def execute(self, name, *command, **options):
        """As `kubectl exec`."""
        return subprocess.run(list(map(str, command)), env=self.environment_of(name), capture_output=True, **options)

    def environment_of(self, name):
        return self._running[name][1]

    def import_image(self, path):
        with tarfile.open(path) as archive:

            def blob(descriptor):
                return archive.extractfile(f"blobs/{descriptor['digest'].replace(':', '/')}").read()

            (image,) = json.load(archive.extractfile("index.json"))["manifests"]
            (layer,) = json.loads(blob(json.loads(blob(image))["manifests"][0]))["layers"]
            root = Path(tempfile.mkdtemp(dir=self._folder))
            with tarfile.open(fileobj=io.BytesIO(blob(layer))) as files:
                files.extractall(root, filter="data")
        self._images[image["annotations"]["io.containerd.image.name"]] = {"/model": root / "model"}

    def _initialised(self, name, spec):
        """Runs the init containers, and returns the main one's command and environment."""
        self.outputs[name] = self._folder / f"{name}.log"
        volumes = {volume["name"]: self._volume(name, volume) for volume in spec["volumes"]}
        for container in spec.get("initContainers", ()):
            self._run(name, *self._container(name, container, volumes))
        return self._container(name, spec["containers"][0], volumes)

    def _run(self, name, command, environment):
        with self.outputs[name].open("a") as output:
            subprocess.run(command, env=environment, stdout=output, stderr=output, check=True)

    def _container(self, pod, container, volumes):
        paths = self._images[container["image"]] | {
            each["mountPath"]: volumes[each["name"]] for each in container["volumeMounts"]
        }
        mounted = re.compile(f"(?<![\\w/])({'|'.join(paths)})(?![\\w-])")

        def local(text):
            text = _HOST.sub(lambda match: self.address_of[match[0]], text)
            return mounted.sub(lambda match: str(paths[match[0]]), text)

        variables = {
            each["name"]: self.address_of.get(pod, "") if "valueFrom" in each else local(each.get("value", ""))
            for each in container.get("env", ())
        }
        return list(map(local, container["command"])), self._environment | self.variables_of_release[
            pod.partition("-")[0]
        ] | variables

    def _volume(self, pod, volume):
        if claim := volume.get("persistentVolumeClaim"):
            (folder := self._folder / f"claim-{claim['claimName']}").mkdir(exist_ok=True)
            return folder
        folder = Path(tempfile.mkdtemp(dir=self._folder, prefix=f"{pod}-{volume['name']}-"))
        if secret := volume.get("secret"):
            for key, value in self._cluster.call(f"secrets/{secret['secretName']}")["data"].items():
                (folder / key).write_bytes(base64.b64decode(value))
        elif files := volume.get("configMap"):
            for key, text in self._cluster.call(f"configmaps/{files['name']}")["data"].items():
                text = text.replace("=/", f"={self._folder}/{pod}-").replace("0.0.0.0", self.address_of[pod])
                (folder / key).write_text(text)
        return folder

    def _programs(self):
        """What the images would bring."""
        (folder := self._folder / "bin").mkdir()
        java = f'exec java -Xmx1g -XX:TieredStopAtLevel=1 -cp "{jars()}/*"'
        server = "org.neo4j.server.CommunityEntryPoint --console-mode"
        scripts = {
            "busybox": 'exec "$@"',
            "nats-server": f'exec {ensure_nats_server(None)} "$@"',
            "neo4j": f'{java} {server} --home-dir={folder} --config-dir="$NEO4J_CONF"',
            "neo4j-admin": f'NEO4J_HOME={folder} {java} org.neo4j.cli.AdminTool "$@"',
        }
        for name, line in scripts.items():
            (folder / name).write_text(f"#!/bin/sh\n{line}\n")
            (folder / name).chmod(0o755)
        return folder

    def _run_hooks(self):
        ended = set()
        while not self._stopped.wait(0.3):
            for kind in ("jobs", "pods"):
                for hook in self._cluster.call(kind)["items"]:
                    if (uid := hook["metadata"]["uid"]) not in ended:
                        ended.add(uid)
                        self._run_hook(kind, hook["metadata"]["name"], hook["spec"])

    def _run_hook(self, kind, name, spec):
        try:
            self._run(name, *self._initialised(name, spec["template"]["spec"] if kind == "jobs" else spec))
            phase, conditions, times = "Succeeded", ("SuccessCriteriaMet", "Complete"), ("startTime", "completionTime")
        except subprocess.CalledProcessError:
            phase, conditions, times = "Failed", ("FailureTarget", "Failed"), ("startTime",)
        job = {"conditions": [{"type": each, "status": "True"} for each in conditions]} | dict.fromkeys(times, _NOW)
        self._cluster.call(f"{kind}/{name}/status", "PATCH", {"status": job if kind == "jobs" else {"phase": phase}})
