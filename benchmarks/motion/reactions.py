"""How soon the emulated arm starts on a request, and stops on each fault. In real time, through ur_rtde."""

import asyncio
import json
import math
import os
import signal
import tempfile
import time
from pathlib import Path

import numpy as np
import typer
from tests.support.robot_rig import BIN, PART, Rig, cell_for, delivery, running_rig

from kitter.v1.motion_pb2 import CancelRequest, ExecuteRequest, StopRequest


async def start_ms(rig: Rig, by_call: bool) -> float:
    """From before the request is sent until the plant sees the arm move."""
    await rig.until(lambda: rig.is_home and not rig.controller.moving)
    await asyncio.sleep(0.15)
    sent_s, rest_rad = time.monotonic(), rig.controller.joints_rad
    if by_call:
        asked = ExecuteRequest(epoch=rig.epoch, part=PART, source=BIN, target="slot-1", task=delivery())
        request_id = (await (call := rig.motion.Execute(asked)).read()).request_id
    else:
        request_id = (await rig.request()).id
    await rig.until(lambda: not np.allclose(rig.controller.joints_rad, rest_rad, rtol=0, atol=1e-7), 0.001)
    moving_s = time.monotonic()
    await rig.motion.Cancel(CancelRequest(request_id=request_id))
    if by_call:
        call.cancel()
    return 1000 * (moving_s - sent_s)


async def stop_ms_and_mm(rig: Rig, fault: str) -> tuple[float, float]:
    """From the fault, near the full tool speed, until the arm is at rest."""
    await rig.reset()
    rig.lay("slot-3")
    await rig.resume()
    request = await rig.request(source="slot-3", target="slot-1")
    await rig.until(lambda: math.dist(rig.tool_m[:2], rig.cell.places["slot-3"].centre_m[:2]) < 0.25)
    pid, began_s, from_m = rig.pid, time.monotonic(), rig.tool_m
    match fault:
        case "stop":
            await rig.motion.Stop(StopRequest())
        case "cancel":
            cancelling = asyncio.ensure_future(rig.motion.Cancel(CancelRequest(request_id=request.id)))
        case "hand":
            rig.hands = {"slot-3"}
        case "frozen camera":
            rig.camera_frozen = True
        case "silent link":
            rig.cable.cut = True
        case "closed link":
            rig.cable.drop_connections()
        case "kill -9" | "SIGSTOP":
            os.kill(pid, signal.SIGKILL if fault == "kill -9" else signal.SIGSTOP)
    await rig.until(lambda: not rig.controller.moving, 0.001)
    took = 1000 * (time.monotonic() - began_s), 1000 * float(np.linalg.norm(rig.tool_m - from_m))
    if fault == "cancel":
        await cancelling
    if fault == "SIGSTOP":
        os.kill(pid, signal.SIGCONT)
    if fault == "silent link":
        await rig.outcome(request)
        rig.cable.cut = False
        rig.cable.drop_connections()
    return took


async def measure(starts: int, stops: int) -> None:
    cell = cell_for(tool_speed_m_s=0.25).model_copy(update={"frame_max_age_s": 0.3})
    with tempfile.TemporaryDirectory() as folder:
        async with running_rig(Path(folder), cell, rate=1, on_time=True) as rig:
            await rig.resume()
            await asyncio.sleep(1.2)
            for name, by_call in (("PartRequested", False), ("Execute", True)):
                median_ms, most_ms = np.percentile([await start_ms(rig, by_call) for _ in range(starts)], [50, 100])
                print(json.dumps({"start": name, "median_ms": round(median_ms), "most_ms": round(most_ms)}), flush=True)
            for fault in (
                "stop",
                "cancel",
                "hand",
                "frozen camera",
                "silent link",
                "closed link",
                "SIGSTOP",
                "kill -9",
            ):
                most_ms, most_mm = np.max([await stop_ms_and_mm(rig, fault) for _ in range(stops)], axis=0)
                print(json.dumps({"stop": fault, "most_ms": round(most_ms), "most_mm": round(most_mm)}), flush=True)


def main(starts: int = 30, stops: int = 5) -> None:
    asyncio.run(measure(starts, stops))


if __name__ == "__main__":
    typer.run(main)
