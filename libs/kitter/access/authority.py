"""The certificate authority of a cell, or of the cells that share NATS and the graph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import Self, cast

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from kitter.access.identity import Identity, server_name
from kitter.access.profile import Heading
from kitter.errors import BadInput
from kitter.files.text import read_text, replacing

AUTHORITY_DAYS = 20 * 365
_BACKDATED = timedelta(days=1)
"""A cell with no internet may have a clock that is hours off."""


@dataclass(frozen=True)
class Issued:
    heading: Heading
    certificate: bytes
    profile: bytes


@dataclass(frozen=True)
class Authority:
    key: ec.EllipticCurvePrivateKey
    certificate: x509.Certificate

    @classmethod
    def read(cls, folder: Path) -> Self:
        """The folder holds `tls.key` and `tls.crt`, as a Kubernetes TLS secret does."""
        key, certificate = (read_text(folder / name, max_mb=1).encode() for name in ("tls.key", "tls.crt"))
        try:
            private_key = cast(ec.EllipticCurvePrivateKey, serialization.load_pem_private_key(key, None))
            return cls(private_key, x509.load_pem_x509_certificate(certificate))
        except (ValueError, TypeError) as error:
            raise BadInput(f"{folder}: tls.key and tls.crt are not an open key and its certificate") from error

    @classmethod
    def create(cls, folder: Path) -> Self:
        key, name = ec.generate_private_key(ec.SECP256R1()), _subject("kitter authority")
        certificate = (
            _unsigned(name, name, key, AUTHORITY_DAYS)
            .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
            .sign(key, hashes.SHA256())
        )
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for file_name, contents in (("tls.key", _key_pem(key)), ("tls.crt", _pem(certificate))):
            with replacing(folder / file_name, private=True) as file:
                file.write(contents)
        return cls(key, certificate)

    def issue(self, identity: Identity, days: float, addresses: Mapping[str, str], hosts: Sequence[str] = ()) -> Issued:
        """`hosts` are further names of a server, for clients such as browsers that check the address they dial."""
        key = ec.generate_private_key(ec.SECP256R1())
        names, uses = [identity.name], [ExtendedKeyUsageOID.CLIENT_AUTH]
        if not identity.person:
            names += [server_name(identity.role), server_name("metrics"), *hosts]
            uses.append(ExtendedKeyUsageOID.SERVER_AUTH)
        certificate = (
            _unsigned(_subject(identity.person or identity.role), self.certificate.subject, key, days)
            .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
            .add_extension(x509.SubjectAlternativeName(map(_general_name, names)), critical=False)
            .add_extension(x509.ExtendedKeyUsage(uses), critical=False)
            .sign(self.key, hashes.SHA256())
        )
        heading = Heading(name=identity.name, expires=certificate.not_valid_after_utc, addresses=dict(addresses))
        blocks = _key_pem(key) + _pem(certificate) + _pem(self.certificate)
        return Issued(heading, _pem(certificate), f"{heading.model_dump_json()}\n".encode() + blocks)


def _unsigned(
    subject: x509.Name, issuer: x509.Name, key: ec.EllipticCurvePrivateKey, days: float
) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    return x509.CertificateBuilder(
        issuer, subject, key.public_key(), x509.random_serial_number(), now - _BACKDATED, now + timedelta(days=days)
    )


def _subject(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _general_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _pem(certificate: x509.Certificate) -> bytes:
    return certificate.public_bytes(serialization.Encoding.PEM)


def _key_pem(key: ec.EllipticCurvePrivateKey) -> bytes:
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
