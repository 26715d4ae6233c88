"""What the recipes' pages need in order to call the graph."""

from kitter.knowledge.pieces import Request, in_pieces
from kitter_console.shell.pages import address
from kitter_console.shell.screen import Screen


def recipe_address(product: str, version: int = 0) -> str:
    return address("/recipes/recipe", product=product, **({"version": version} if version else {}))


async def uploaded(screen: Screen, request: Request) -> Request:
    """Send a large request ahead in pieces. Returns the request to make then."""
    pieces, request = in_pieces(request)
    for piece in pieces:
        await screen.client.graph.Upload(piece)
    return request
