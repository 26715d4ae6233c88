"""One holder at a time, on a real nats-server."""

import asyncio

import pytest

from kitter.errors import Refused
from kitter.launch.launcher import launch
from kitter.runtime import lease
from kitter.runtime.lease import Lease
from kitter.settings import Settings


async def test_a_lease_passes_on_only_once_its_holder_has_lost_it(own_home, monkeypatch):
    monkeypatch.setattr(lease, "LEASE_S", 0.3)
    async with launch(Settings(home=own_home), ()) as runtime:
        silent = await Lease.acquire(runtime.bus, "cell")
        rivals = await asyncio.gather(*(Lease.acquire(runtime.bus, "cell") for _ in range(3)), return_exceptions=True)
        assert not silent.is_held()
        assert sorted(type(rival).__name__ for rival in rivals) == ["Lease", "Refused", "Refused"]
        with pytest.raises(Refused, match="another motion service"):
            await silent.keep()

        await next(rival for rival in rivals if isinstance(rival, Lease)).release()
        monkeypatch.setattr(lease, "LEASE_S", 3600)
        assert (await asyncio.wait_for(Lease.acquire(runtime.bus, "cell"), 60)).is_held()
