"""Say whether a service is alive and ready, from before it has reached NATS."""

from collections.abc import Callable

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from kitter.runtime import metrics

LIVENESS = "live"
"""The name that is served for as long as the event loop runs, whatever the service depends on."""


class Health:
    def __init__(self, api: str) -> None:
        self.ready: Callable[[], bool] = lambda: False
        self._api = api
        self._checks = health.aio.HealthServicer()  # type: ignore[attr-defined, unused-ignore]

    def add_to(self, server: grpc.aio.Server) -> None:
        health_pb2_grpc.add_HealthServicer_to_server(self._checks, server)  # type: ignore[no-untyped-call, unused-ignore]

    async def set(self, name: str, *, serving: bool) -> None:
        statuses = health_pb2.HealthCheckResponse
        await self._checks.set(name, statuses.SERVING if serving else statuses.NOT_SERVING)

    async def report(self) -> None:
        ready = self.ready()
        metrics.READY.set(ready)
        for name, serving in (("", ready), (self._api, ready), (LIVENESS, True)):
            await self.set(name, serving=serving)
