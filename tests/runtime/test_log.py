import asyncio
import json
import os
import signal

import nats
import pytest

from kitter.launch.running import find_running
from kitter.runtime.log import Overtaken
from kitter.v1.events_pb2 import AlarmRaised, Event, Ticked
from support.services import running


async def test_a_repeated_id_is_logged_once_and_a_conditional_write_loses_a_race(own_home):
    async with running(own_home) as runtime:
        for _ in range(2):
            assert (await runtime.log.publish(Event(id="same", ticked=Ticked()))).position == 1
        with pytest.raises(Overtaken):
            await runtime.log.publish(Event(ticked=Ticked()), after=0)
        assert (await runtime.log.publish(Event(ticked=Ticked()), after=1)).position == 2


async def test_a_follower_gets_each_event_once_and_in_order_while_the_server_is_killed(own_home):
    async with running(own_home) as runtime:

        async def read():
            details = []
            async for event in runtime.log.follow():
                details.append(event.alarm_raised.detail)
                if len(details) == 60:
                    break
            return details

        reader = asyncio.create_task(read())
        for number in range(60):
            if number in (20, 40):
                os.kill(find_running(runtime.home).pids["nats"], signal.SIGKILL)
            await runtime.log.publish(Event(alarm_raised=AlarmRaised(detail=str(number))))
        assert await reader == [str(number) for number in range(60)]


async def test_the_server_syncs_every_write_and_needs_the_secret(own_home):
    async with running(own_home) as runtime:
        config = runtime.home.run / "nats.conf"
        assert json.loads(config.read_text())["jetstream"]["sync_interval"] == "always"
        assert {path.stat().st_mode & 0o077 for path in (config, runtime.home.secret_file, own_home)} == {0}
        with pytest.raises(nats.errors.Error, match="Authorization"):
            await nats.connect(runtime.settings.address_of("nats"), allow_reconnect=False)
