"""Serve task transfer over the templates in a folder."""

from collections.abc import Mapping

from kitter.runtime.service import Runtime, run
from kitter.tasks.templates import Template, read_templates
from kitter.tasks.transfer import transfer
from kitter.v1.transfer_pb2 import TransferRequest, TransferResponse
from kitter.v1.transfer_pb2_grpc import TransferServiceServicer, add_TransferServiceServicer_to_server


class Servicer(TransferServiceServicer):
    def __init__(self, templates: Mapping[str, Template]) -> None:
        self._templates = templates

    async def Transfer(self, request: TransferRequest, _: object) -> TransferResponse:
        return TransferResponse(task=transfer(request.skill, request.workpiece, self._templates))


async def main(runtime: Runtime) -> None:
    await runtime.serve(add_TransferServiceServicer_to_server, Servicer(read_templates(runtime.settings.templates)))


if __name__ == "__main__":
    run("transfer", main)
