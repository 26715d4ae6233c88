"""Decoders: from vectors to scores. Each turns a head and a relation into a query, and one product scores all tails."""

import torch
from torch import Tensor, nn

KAN_DROPOUT = 0.2
KAN_TERMS = 5
KAN_PACE = 0.1
"""Thousands of coefficients add up to each output, so they must move more slowly than the vectors."""
KAN_PASSES_FOR_RELATIONS = 256


class Decoder(nn.Module):
    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        raise NotImplementedError

    def compare(self, queries: Tensor, tails: Tensor, tail_squares: Tensor) -> Tensor:
        """Shape [queries, tails]. `tail_squares` are the tails' squared lengths, which serving computes only once."""
        return queries @ tails.T

    def relation_scores(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        """Score every relation between each head and its tail. Shape [pairs, relations]."""
        raise NotImplementedError

    def pairs_per_step(self, relation_count: int) -> int | None:
        """How many of a batch's facts can afford to learn relation completion; None for all."""
        return None

    def magnitudes(self, vectors: Tensor) -> Tensor:
        """The squared size of each coordinate, for regularisation."""
        return vectors.square()


class DistMult(Decoder):
    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        return heads * relations

    def relation_scores(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        return (heads * tails) @ relations.T


class ComplEx(Decoder):
    """A vector is its real parts, then its imaginary parts."""

    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        return _times(heads, relations)

    def relation_scores(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        return _conjugate_times(heads, tails) @ relations.T

    def magnitudes(self, vectors: Tensor) -> Tensor:
        real, imaginary = vectors.square().chunk(2, dim=-1)
        return real + imaginary


class Distance(Decoder):
    """The margin less the Euclidean distance from query to tail, which unlike other norms is a matrix product."""

    def __init__(self, margin: float) -> None:
        super().__init__()
        self.margin = margin

    def compare(self, queries: Tensor, tails: Tensor, tail_squares: Tensor) -> Tensor:
        return self._score(_squares(queries) + tail_squares + (-2 * queries) @ tails.T)

    def _score(self, squared_distances: Tensor) -> Tensor:
        return self.margin - squared_distances.clamp(min=1e-6).sqrt()


class TransE(Distance):
    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        return heads + relations

    def relation_scores(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        return self.compare(tails - heads, relations, _squares(relations).T)


class RotatE(Distance):
    """A relation's coordinates are complex numbers, of which only the angle counts."""

    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        return _times(heads, _rotations(relations))

    def relation_scores(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        overlaps = _conjugate_times(heads, tails) @ _rotations(relations).T
        return self._score(_squares(heads) + _squares(tails) - 2 * overlaps)


class FourierKan(Decoder):
    """A layer whose every edge is a short Fourier series plus a SiLU, over the head and its product with the relation.

    It starts as DistMult, since the only terms with a weight are the sines of that product.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(KAN_DROPOUT)
        self.coefficients = nn.Parameter(torch.eye(2 * width * KAN_TERMS, width) / KAN_PACE)

    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        inputs = self.dropout(torch.cat([heads * relations, heads], dim=-1))
        sine, cosine = inputs.sin(), inputs.cos()
        # Two frequencies, of which the second follows from the first. Each term is shifted to be 0 at 0.
        terms = [sine, cosine - 1, sine * cosine, sine * sine, nn.functional.silu(inputs)]
        return torch.cat(terms, dim=-1) @ self.coefficients * KAN_PACE

    def relation_scores(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        return (self.query(heads[:, None] + 0 * relations, relations) * tails[:, None]).sum(dim=2)

    def pairs_per_step(self, relation_count: int) -> int | None:
        return max(KAN_PASSES_FOR_RELATIONS // relation_count, 1)


def _squares(vectors: Tensor) -> Tensor:
    return vectors.square().sum(dim=1, keepdim=True)


def _times(left: Tensor, right: Tensor) -> Tensor:
    (a, b), (c, d) = left.chunk(2, dim=-1), right.chunk(2, dim=-1)
    return torch.cat([a * c - b * d, a * d + b * c], dim=-1)


def _conjugate_times(left: Tensor, right: Tensor) -> Tensor:
    (a, b), (c, d) = left.chunk(2, dim=-1), right.chunk(2, dim=-1)
    return torch.cat([a * c + b * d, a * d - b * c], dim=-1)


def _rotations(relations: Tensor) -> Tensor:
    real, imaginary = relations.chunk(2, dim=-1)
    scale = (real.square() + imaginary.square() + 1e-12).rsqrt()
    return torch.cat([real * scale, imaginary * scale], dim=-1)
