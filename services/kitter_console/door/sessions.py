"""Tell from a browser's cookies who it is."""

import hmac
from collections.abc import Mapping
from dataclasses import dataclass

from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.responses import Response

from kitter.access.identity import Visitor
from kitter.access.people import Login, read_people
from kitter.home import Home

LOGIN_LASTS_S = 12 * 3600
_STATION_LASTS_S = 400 * 86400  # The longest that browsers allow.


@dataclass(frozen=True)
class Sessions:
    home: Home
    secret: str
    port: str
    """In the cookies' names, since browsers share cookies between ports."""
    deployed: bool

    @property
    def link_key(self) -> str:
        """Opens the page and nothing else, so that a browser's history does not hold the cell's secret."""
        return hmac.digest(self.secret.encode(), b"console", "sha256").hex()[:32]

    def is_link_key(self, offered: str) -> bool:
        return hmac.compare_digest(offered.encode(), self.link_key.encode())

    def visitor(self, cookies: Mapping[str, str]) -> Visitor | None:
        """The link makes a browser the cell's station. On loopback it also stands for an engineer's login."""
        station = ("station",) if self.is_link_key(cookies.get(f"kitter-{self.port}", "")) else ()
        try:
            name, mark = self._signer.loads(cookies.get(f"kitter-{self.port}-login", ""), max_age=LOGIN_LASTS_S)
        except BadData:
            return Visitor("", ("engineer", *station)) if station and not self.deployed else None
        login = read_people(self.home).logins.get(name)
        if login is None or self._mark(login) != mark:
            return None
        return Visitor(name, (login.role,) if login.role == "viewer" else (login.role, *station))

    def make_station(self, response: Response) -> None:
        self._set(response, f"kitter-{self.port}", self.link_key, _STATION_LASTS_S)

    def log_in(self, response: Response, name: str, login: Login) -> None:
        self._set(response, f"kitter-{self.port}-login", self._signer.dumps([name, self._mark(login)]), LOGIN_LASTS_S)

    def log_out(self, response: Response) -> None:
        self._set(response, f"kitter-{self.port}-login", "", 0)

    @property
    def _signer(self) -> URLSafeTimedSerializer:
        return URLSafeTimedSerializer(self.secret, salt="console login")

    def _mark(self, login: Login) -> str:
        """Changes with the password, which so ends the sessions that it began."""
        return hmac.digest(self.secret.encode(), login.password_hash.encode(), "sha256").hex()[:32]

    def _set(self, response: Response, cookie: str, value: str, lasts_s: int) -> None:
        response.set_cookie(cookie, value, lasts_s, secure=self.deployed, httponly=True, samesite="lax")
