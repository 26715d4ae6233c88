"""The two networks: an encoder with a Global Pointer over its tokens, and a Global Pointer over the entities found.

Padding is -1 in every input, and its logits are `IMPOSSIBLE`.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

IMPOSSIBLE = -1e4

_POINTER_SIZE = 64
_ENTITY_SIZE = 256
_CONTEXT_HEADS = 4
_LONGEST_TOLD_APART = 8
_DROPOUT = 0.1


class GlobalPointer(nn.Module):
    """Scores every ordered pair of items for every type, as the product of a query and a key (Su et al., 2022)."""

    def __init__(self, size: int, types: int) -> None:
        super().__init__()
        self.types = types
        self.project = nn.Linear(size, 2 * types * _POINTER_SIZE)

    def queries_and_keys(self, items: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        """Each [batch, types, items, size], turned by `positions` [batch, items, n] so that products see distances."""
        turns = _POINTER_SIZE // 2 // int(positions.shape[2])
        speeds = 1000 ** -(torch.arange(turns, device=items.device) / turns)
        angles = (positions[..., None] * speeds).flatten(2)[:, None]
        projected = self.project(items).reshape(items.shape[0], items.shape[1], 2 * self.types, _POINTER_SIZE)
        x, y = projected.transpose(1, 2).chunk(2, dim=3)
        turned = torch.cat([x * angles.cos() - y * angles.sin(), x * angles.sin() + y * angles.cos()], dim=3)
        return turned[:, : self.types], turned[:, self.types :]

    def forward(self, items: Tensor, positions: Tensor, possible: Tensor) -> Tensor:
        queries, keys = self.queries_and_keys(items, positions)
        logits: Tensor = queries @ keys.transpose(2, 3) / _POINTER_SIZE**0.5
        return logits.masked_fill(~possible[:, None], IMPOSSIBLE)


class EntityNetwork(nn.Module):
    """Keeps the lower half of a BERT or RoBERTa `encoder`, which tells entities apart as well in half the time."""

    def __init__(self, encoder: Any, types: int) -> None:
        super().__init__()
        layers = encoder.encoder.layer
        # The embeddings are a third of RoBERTa's weights, and a plant's sentences hold few of its words.
        self.embeddings = encoder.embeddings.requires_grad_(False)
        self.layers = layers[: math.ceil(len(layers) / 2)]
        self.pointer = GlobalPointer(encoder.config.hidden_size, types)

    def forward(self, pieces: Tensor, bounds: Tensor) -> tuple[Tensor, Tensor]:
        """Logits [batch, types, first token, last token], and each token's state."""
        return self.point(self.embed(pieces), pieces, bounds)

    def embed(self, pieces: Tensor) -> Tensor:
        embedded: Tensor = self.embeddings(pieces.clamp(min=0))
        return embedded

    def point(self, embedded: Tensor, pieces: Tensor, bounds: Tensor) -> tuple[Tensor, Tensor]:
        piece_states, unseen = embedded, (pieces < 0)[:, None, None].float() * IMPOSSIBLE
        for layer in self.layers:
            piece_states = layer(piece_states, unseen)
        piece_states = piece_states + embedded  # Whether a word names a thing depends much on the word itself.
        states = _at(piece_states, bounds[..., 0]) + _at(piece_states, bounds[..., 1])
        positions = torch.ones_like(bounds[..., 0]).cumsum(1)
        possible = (positions[:, :, None] <= positions[:, None]) & (bounds[:, None, :, 0] >= 0)
        return self.pointer(states, positions[..., None].float(), possible), states


class RelationNetwork(nn.Module):
    """Points from entity to entity and not from token to token, which could not tell nested entities apart."""

    def __init__(self, size: int, entity_types: int, types: int) -> None:
        super().__init__()
        self.ends = nn.Linear(2 * size, _ENTITY_SIZE)
        self.kinds = nn.Embedding(entity_types, _ENTITY_SIZE)
        self.lengths = nn.Embedding(_LONGEST_TOLD_APART, _ENTITY_SIZE)
        self.norm = nn.LayerNorm(_ENTITY_SIZE)
        self.attention = GlobalPointer(_ENTITY_SIZE, _CONTEXT_HEADS)
        self.mix = nn.Sequential(
            nn.Linear((1 + _CONTEXT_HEADS) * _ENTITY_SIZE, _ENTITY_SIZE),
            nn.GELU(),
            nn.Dropout(_DROPOUT),
            nn.Linear(_ENTITY_SIZE, _ENTITY_SIZE),
        )
        self.pointer = GlobalPointer(_ENTITY_SIZE, types)
        for table in (self.kinds, self.lengths):
            nn.init.normal_(table.weight, std=0.3)

    def forward(self, states: Tensor, spans: Tensor) -> Tensor:
        """Logits [batch, types, head, tail], from each entity's first token, last token and type."""
        first, last, kind = spans.clamp(min=0).unbind(2)
        ends = self.ends(torch.cat([_at(states, first), _at(states, last)], dim=2))
        entities = self.norm(ends + self.kinds(kind) + self.lengths((last - first).clamp(max=_LONGEST_TOLD_APART - 1)))
        positions, there = spans[..., :2].float(), spans[..., 0] >= 0
        possible = there[:, :, None] & there[:, None]
        # Each entity first looks at the others: whether two are related depends on what else there is.
        context = self.attention(entities, positions, possible).softmax(dim=3) @ entities[:, None]
        entities = entities + self.mix(torch.cat([entities, context.transpose(1, 2).flatten(2)], dim=2))
        order = torch.ones_like(first).cumsum(1)
        logits: Tensor = self.pointer(entities, positions, possible & (order[:, :, None] != order[:, None]))
        return logits


def pointer_loss(logits: Tensor, true: Tensor) -> Tensor:
    """Pushes the true pairs above 0 and all others below, and stays balanced though few are true (Su et al., 2022)."""
    logits, true = logits.flatten(2), true.flatten(2)
    sides = torch.stack([(-logits).masked_fill(~true, IMPOSSIBLE), logits.masked_fill(true, IMPOSSIBLE)])
    return functional.softplus(sides.logsumexp(dim=3)).sum() / len(logits)


def _at(states: Tensor, positions: Tensor) -> Tensor:
    return states.gather(1, positions.clamp(min=0)[..., None].expand(-1, -1, states.shape[2]))
