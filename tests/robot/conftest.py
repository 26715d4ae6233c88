"""One rig for each module: a CB3 with nominal kinematics, unless the module gives its own `ROBOT`."""

import asyncio

import pytest_asyncio

from support.robot_rig import cell_for, running_rig

RATE = 8


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared_rig(request, tmp_path_factory):
    cell = cell_for(RATE, **getattr(request.module, "ROBOT", {}))
    started, finished = asyncio.Future(), asyncio.Event()

    async def keep():  # The launcher's task group must be entered and left by one task.
        async with running_rig(tmp_path_factory.mktemp("rig") / "home", cell, RATE) as rig:
            started.set_result(rig)
            await finished.wait()

    keeping = asyncio.create_task(keep())
    await asyncio.wait([started, keeping], return_when=asyncio.FIRST_COMPLETED)
    yield started.result() if started.done() else keeping.result()
    finished.set()
    await keeping


@pytest_asyncio.fixture(loop_scope="module")
async def held_rig(shared_rig):
    await shared_rig.reset()
    return shared_rig


@pytest_asyncio.fixture(loop_scope="module")
async def rig(held_rig):
    await held_rig.resume()
    return held_rig
