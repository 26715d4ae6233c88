"""What a process learns from its environment. Each setting is a variable with the prefix `KITTER_`."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, PositiveFloat, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from kitter.cell.ids import CellId
from kitter.errors import BadInput
from kitter.home import Kind

_EXAMPLE = Path(__file__).parent / "example"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="KITTER_", env_ignore_empty=True, frozen=True, allow_inf_nan=False)

    home: Path = Field(default_factory=lambda: user_data_path("kitter"))
    cell_id: CellId = "cell"
    cell_kind: Kind | None = None
    """For a service that no launcher starts: what its data folder is, for life."""
    cell_file: Path | None = None
    addresses: dict[str, str] = Field(default_factory=dict)
    """`host:port` of each service's gRPC API, of `nats`, and of the console's `page`."""
    listen_host: str | None = None
    """Where a service listens, if that is not the host in its own address."""
    public_host: str | None = None
    """The host at which people reach a deployed cell."""
    profile: Path | None = None
    """Credentials for TLS. With them, nothing takes the cell's secret."""
    guest_cells: tuple[CellId, ...] = ()
    """Other cells that share this one's NATS and graph service."""
    metrics_token_file: Path | None = None
    keep_days: PositiveFloat = 30.0
    """How long the log, the clips and the frames that no as-built record cites are kept."""
    keep_pictures_gb: PositiveFloat = 20.0
    clock_rate: PositiveFloat = 1.0
    """Cell seconds in a real second. Anything but 1 is for simulation."""
    nats_server: Path | None = None
    neo4j_url: str | None = None
    """Where the graph is stored, such as `bolt://127.0.0.1:7687`. Unset: in the data folder, in SQLite."""
    neo4j_user: str = "neo4j"
    neo4j_password_file: Path | None = None
    neo4j_database: str = "neo4j"
    link_model: Path = _EXAMPLE / "models" / "links"
    detector_model: Path = _EXAMPLE / "models" / "parts"
    habits_model: Path | None = None
    tasks_model: Path | None = None
    templates: Path = _EXAMPLE / "templates"
    reactive: bool = False
    """Fetch for one step at a time, as a baseline for fetching ahead."""
    scenario_file: Path | None = None
    """What the simulator builds."""

    def address_of(self, name: str) -> str:
        if name not in self.addresses:
            raise BadInput(f'KITTER_ADDRESSES has no address for {name}; add "{name}": "HOST:PORT"')
        return self.addresses[name]

    def listener_of(self, name: str) -> str:
        host, _, port = self.address_of(name).rpartition(":")
        return f"{self.listen_host or host}:{port}"


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = (f"KITTER_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise BadInput("\n".join(faults)) from error
    except SettingsError as error:
        raise BadInput(f"KITTER_ADDRESSES or KITTER_GUEST_CELLS is not JSON: {error.__cause__}") from error
