"""A real kube-apiserver and etcd on loopback, and Helm pointed at them."""

import json
import os
import secrets
import ssl
import subprocess
import urllib.request
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kitter.access.authority import Authority
from kitter.access.identity import Identity
from kitter.launch.ports import reserved_address
from kitter.launch.tether import tethered
from support.commands import eventually
from support.tools import tool

ROOT = Path(__file__).parents[2]
CHART = ROOT / "charts" / "kitter"
_GROUPS = {"statefulsets": "apis/apps/v1", "jobs": "apis/batch/v1"}


def helm(*arguments, kubeconfig=os.devnull, code=0):
    environment = os.environ | {"KUBECONFIG": str(kubeconfig)}
    result = subprocess.run([tool("helm"), *map(str, arguments)], env=environment, capture_output=True, text=True)
    assert result.returncode == code, result.stderr
    return result


class Cluster:
    def __init__(self, address, token, folder):
        self._url, self._token, self._kubeconfig = f"https://{address}", token, folder / "kubeconfig"
        authority = str(folder / "tls.crt")
        tls = ssl.create_default_context(cafile=authority)
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
        )
        config = {
            "clusters": [{"name": "test", "cluster": {"server": self._url, "certificate-authority": authority}}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        self._kubeconfig.write_text(json.dumps(config))

    def helm(self, *arguments, code=0):
        return helm(*arguments, "--timeout=120s", kubeconfig=self._kubeconfig, code=code)

    def call(self, path, method="GET", body=None):
        """`path` is such as `jobs` or `jobs/NAME/status`, in the default namespace."""
        url = f"{self._url}/{_GROUPS.get(path.split('/')[0], 'api/v1')}/namespaces/default/{path}"
        content_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"authorization": f"Bearer {self._token}", "content-type": content_type}
        request = urllib.request.Request(url, body and json.dumps(body).encode(), headers, method=method)
        with self._opener.open(request, timeout=30) as response:
            return json.load(response)

    def answers(self):
        with suppress(OSError):
            return self.call("services/kubernetes")


@contextmanager
def cluster(folder):
    token = secrets.token_hex()
    (folder / "tokens").write_text(f"{token},test,test,system:masters\n")
    issued = Authority.create(folder).issue(Identity("test", "admin"), 1, {}, ["127.0.0.1"])
    (pem := folder / "server.pem").write_bytes(issued.profile)
    with ExitStack() as stack:
        clients, peers, api = (stack.enter_context(reserved_address()) for _ in range(3))
        etcd = [
            f"--data-dir={folder / 'etcd'}",
            f"--listen-client-urls=http://{clients}",
            f"--advertise-client-urls=http://{clients}",
            f"--listen-peer-urls=http://{peers}",
            f"--initial-advertise-peer-urls=http://{peers}",
            f"--initial-cluster=default=http://{peers}",
            "--unsafe-no-fsync",
        ]
        apiserver = [
            f"--etcd-servers=http://{clients}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={api.rpartition(':')[2]}",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=192.0.2.0/24",
            "--service-account-issuer=test",
            f"--token-auth-file={folder / 'tokens'}",
            *(f"--{name}-file={pem}" for name in ("tls-cert", "tls-private-key")),
            f"--service-account-key-file={folder / 'tls.crt'}",
            f"--service-account-signing-key-file={folder / 'tls.key'}",
        ]
        for name, options in (("etcd", etcd), ("kube-apiserver", apiserver)):
            output = stack.enter_context((folder / f"{name}.log").open("w"))
            process = subprocess.Popen(tethered(tool(name), *options), stdout=output, stderr=output)
            stack.enter_context(process)
            stack.callback(process.kill)
        reached = Cluster(api, token, folder)
        eventually(lambda: process.poll() is not None or reached.answers(), within_s=180)
        assert process.poll() is None, (folder / "kube-apiserver.log").read_text()
        yield reached
