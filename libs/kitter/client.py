"""Typed clients of a running cell. Each call carries credentials and a deadline, and raises kitter's errors."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from kitter.access.identity import Visitor
from kitter.access.profile import Profile, read_profile
from kitter.errors import BadInput, KitterError, Unavailable
from kitter.home import Home
from kitter.launch.running import find_running
from kitter.runtime.calls import CELL_HEADER, SECRET_HEADER, VISITOR_HEADER, bearer
from kitter.runtime.channels import Caller, open_async_channel, open_channel
from kitter.settings import read_settings
from kitter.v1 import (
    archive_pb2_grpc,
    console_pb2_grpc,
    graph_pb2_grpc,
    inference_pb2_grpc,
    motion_pb2_grpc,
    perception_pb2_grpc,
    setup_pb2_grpc,
    simulator_pb2_grpc,
    state_pb2_grpc,
    transfer_pb2_grpc,
)

Channel = TypeVar("Channel")


class _Connections(Generic[Channel]):
    """One channel for each service, opened on first use."""

    def __init__(self, addresses: Mapping[str, str], secret: str | Profile, cell_id: str) -> None:
        """`secret` is the cell's, on loopback; or a profile, over TLS."""
        self.addresses = addresses
        self._headers = [(CELL_HEADER, cell_id)]
        self._profile = None
        if isinstance(secret, Profile):
            self._profile = secret
        else:
            self._headers.append((SECRET_HEADER, bearer(secret)))
        self._channels: dict[str, Channel] = {}

    @classmethod
    def remote(cls, profile: Path | str) -> Self:
        """Connect over TLS to the deployed cell that issued the profile in this file."""
        holder = read_profile(Path(profile))
        if holder.heading.expires < datetime.now(UTC):
            raise BadInput(f"{profile} expired on {holder.heading.expires:%Y-%m-%d}; ask for `kitter access renew`")
        return cls(holder.heading.addresses, holder, holder.identity.cell)

    @classmethod
    def local(cls, home: Path | None = None) -> Self:
        """Connect to the cell that runs from `home`; by default to that of `KITTER_PROFILE` or `KITTER_HOME`."""
        settings = read_settings()
        if settings.profile and not home:
            return cls.remote(settings.profile)
        folder = Home(home or settings.home)
        running = find_running(folder)
        if running is None:
            raise Unavailable(f"no cell is running from {folder.path}")
        return cls(running.addresses, folder.secret(), running.cell_id)

    def acting_for(self, visitor: Visitor) -> Self:
        """A client with channels of its own, whose calls are let through only if the visitor may make them too."""
        narrowed = copy.copy(self)
        narrowed._headers, narrowed._channels = [*self._headers, (VISITOR_HEADER, visitor.header)], {}
        return narrowed

    def _channel(self, service: str) -> Channel:
        if service not in self._channels:
            if service not in self.addresses:
                raise Unavailable(f"this cell has no {service} service")
            self._channels[service] = self._open(self.addresses[service], Caller(service, self._headers, self._profile))
        return self._channels[service]

    def _open(self, address: str, caller: Caller) -> Channel:
        raise NotImplementedError


class Client(_Connections[grpc.Channel]):
    """For scripts: `with Client.local() as cell: cell.state.GetProgress(GetProgressRequest())`."""

    @property
    def archive(self) -> archive_pb2_grpc.ArchiveServiceStub:
        return archive_pb2_grpc.ArchiveServiceStub(self._channel("archive"))

    @property
    def console(self) -> console_pb2_grpc.ConsoleServiceStub:
        return console_pb2_grpc.ConsoleServiceStub(self._channel("console"))

    @property
    def graph(self) -> graph_pb2_grpc.GraphServiceStub:
        return graph_pb2_grpc.GraphServiceStub(self._channel("graph"))

    @property
    def inference(self) -> inference_pb2_grpc.InferenceServiceStub:
        return inference_pb2_grpc.InferenceServiceStub(self._channel("inference"))

    @property
    def motion(self) -> motion_pb2_grpc.MotionServiceStub:
        return motion_pb2_grpc.MotionServiceStub(self._channel("motion"))

    @property
    def perception(self) -> perception_pb2_grpc.PerceptionServiceStub:
        return perception_pb2_grpc.PerceptionServiceStub(self._channel("perception"))

    @property
    def setup(self) -> setup_pb2_grpc.SetupServiceStub:
        return setup_pb2_grpc.SetupServiceStub(self._channel("state"))

    @property
    def state(self) -> state_pb2_grpc.StateServiceStub:
        return state_pb2_grpc.StateServiceStub(self._channel("state"))

    @property
    def transfer(self) -> transfer_pb2_grpc.TransferServiceStub:
        return transfer_pb2_grpc.TransferServiceStub(self._channel("transfer"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for channel in self._channels.values():
            channel.close()

    def _open(self, address: str, caller: Caller) -> grpc.Channel:
        return open_channel(address, caller)


class AsyncClient(_Connections[grpc.aio.Channel]):
    """The same for asyncio."""

    @property
    def archive(self) -> archive_pb2_grpc.ArchiveServiceAsyncStub:
        return archive_pb2_grpc.ArchiveServiceStub(self._channel("archive"))

    @property
    def console(self) -> console_pb2_grpc.ConsoleServiceAsyncStub:
        return console_pb2_grpc.ConsoleServiceStub(self._channel("console"))

    @property
    def graph(self) -> graph_pb2_grpc.GraphServiceAsyncStub:
        return graph_pb2_grpc.GraphServiceStub(self._channel("graph"))

    @property
    def inference(self) -> inference_pb2_grpc.InferenceServiceAsyncStub:
        return inference_pb2_grpc.InferenceServiceStub(self._channel("inference"))

    @property
    def motion(self) -> motion_pb2_grpc.MotionServiceAsyncStub:
        return motion_pb2_grpc.MotionServiceStub(self._channel("motion"))

    @property
    def perception(self) -> perception_pb2_grpc.PerceptionServiceAsyncStub:
        return perception_pb2_grpc.PerceptionServiceStub(self._channel("perception"))

    @property
    def setup(self) -> setup_pb2_grpc.SetupServiceAsyncStub:
        return setup_pb2_grpc.SetupServiceStub(self._channel("state"))

    @property
    def simulator(self) -> simulator_pb2_grpc.SimulatorServiceAsyncStub:
        return simulator_pb2_grpc.SimulatorServiceStub(self._channel("simulator"))

    @property
    def state(self) -> state_pb2_grpc.StateServiceAsyncStub:
        return state_pb2_grpc.StateServiceStub(self._channel("state"))

    @property
    def transfer(self) -> transfer_pb2_grpc.TransferServiceAsyncStub:
        return transfer_pb2_grpc.TransferServiceStub(self._channel("transfer"))

    async def healthy(self, service: str, check: str = "", within_s: float = 2.0) -> bool:
        try:
            checks: Any = health_pb2_grpc.HealthStub(self._channel(service))  # type: ignore[no-untyped-call, unused-ignore]
            answer = await checks.Check(health_pb2.HealthCheckRequest(service=check), timeout=within_s)
        except KitterError:
            return False
        return bool(answer.status == health_pb2.HealthCheckResponse.SERVING)

    async def close(self) -> None:
        for channel in self._channels.values():
            await channel.close(grace=None)

    def _open(self, address: str, caller: Caller) -> grpc.aio.Channel:
        return open_async_channel(address, caller)
