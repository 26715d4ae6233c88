"""The log knows operators only by pseudonym."""

import hmac


def pseudonym(operator: str, secret: str) -> str:
    return hmac.digest(secret.encode(), operator.strip().casefold().encode(), "sha256").hex()[:12]
