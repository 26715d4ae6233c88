"""Serve task transfer over the templates in a folder."""

from kitter.runtime.service import Runtime, run
from kitter.runtime.setups import anew_for_each_setup
from kitter.v1.transfer_pb2_grpc import add_TransferServiceServicer_to_server
from kitter_transfer.servicer import Servicer


async def main(runtime: Runtime) -> None:
    await runtime.serve(add_TransferServiceServicer_to_server, Servicer(runtime))


if __name__ == "__main__":
    run("transfer", anew_for_each_setup(main))
