"""Each method's parts against the papers' formulas, and each method from training to serving."""

import random

import numpy as np
import pytest
import torch

from kitter.links import folder
from kitter.links.datasets import Dataset
from kitter.links.evaluation import evaluate
from kitter.links.graph import Graph
from kitter.links.predictor import Predictor
from kitter.links.training import decoders, encoders, losses
from kitter.links.training.embedding import Embedding, FrozenEmbedding
from kitter.links.training.methods import METHODS
from kitter.links.training.train import METHOD_NAMES, pose, train, train_networks
from kitter.links.training.trainer import Run

GRAPH = Graph(np.array([(0, 0, 1), (0, 0, 2), (3, 1, 0), (1, 1, 2)]), 5, 2)
NOTHING = GRAPH.facts[:0]


def complex_of(vectors):
    return torch.complex(*vectors.chunk(2, dim=-1))


@pytest.mark.parametrize(
    ("decoder", "formula"),
    [
        (decoders.DistMult(), lambda h, r, t: (h * r * t).sum()),
        (decoders.ComplEx(), lambda h, r, t: (complex_of(h) * complex_of(r) * complex_of(t).conj()).sum().real),
        (decoders.TransE(6), lambda h, r, t: 6 - (h + r - t).norm()),
        (decoders.RotatE(6), lambda h, r, t: 6 - (complex_of(h) * complex_of(r).sgn() - complex_of(t)).norm()),
    ],
)
def test_a_decoder_scores_tails_and_relations_by_its_formula(decoder, formula):
    h, r, t = torch.randn(3, 1, 8, generator=torch.Generator().manual_seed(0))
    decoder.eval()
    expected = pytest.approx(formula(h, r, t).item(), abs=1e-4)
    assert decoder.compare(decoder.query(h, r), t, t.square().sum(1)).item() == expected
    assert decoder.relation_scores(h, r, t).item() == expected


def test_argat_sums_attended_circular_correlations():
    layer = encoders.Argat(GRAPH, 6).eval()
    x, r = layer.table.entities, layer.table.relations
    heard = torch.zeros(6)
    for relation, neighbours in ((0, [1, 2]), (3, [3])):
        logits = torch.stack([torch.cat([x[0], r[relation], x[j]]) @ layer.attention.T.flatten() for j in neighbours])
        for share, j in zip(torch.nn.functional.leaky_relu(logits).softmax(0), neighbours, strict=True):
            heard += share * torch.stack([x[j].roll(-shift) @ r[relation] for shift in range(6)])
    encoded = layer(encoders.Neighbourhoods(GRAPH, np.arange(5), NOTHING, "cpu"), x)
    torch.testing.assert_close(encoded[0], torch.tanh(x[0] + heard))
    torch.testing.assert_close(encoded[4], torch.tanh(x[4]))


def test_an_encoder_does_not_see_the_facts_that_it_is_asked():
    for asked, mean in ((NOTHING, [0, 0.5, 0.5, 0, 0]), (GRAPH.facts[:1], [0, 0, 1, 0, 0])):
        edges = encoders.Neighbourhoods(GRAPH, np.arange(5), asked, "cpu")
        assert edges.means(torch.eye(5), torch.ones(len(edges.sources)))[0].tolist() == mean


@pytest.mark.parametrize("method", ["argat-mi", "hgcn-transe"])
def test_an_entity_is_encoded_alike_alone_and_among_all(method):
    encoder = METHODS[method].encoder(GRAPH, 6).eval()
    torch.testing.assert_close(encoder(np.array([3]), NOTHING).entities, encoder(np.arange(5), NOTHING).entities[3:4])


def test_a_head_is_its_own_answer_only_under_a_relation_with_such_facts():
    graph = Graph(np.array([(0, 0, 1), (2, 1, 2)]), 3, 2)
    table = encoders.Table(graph, 4, scale=0.1)
    table.relations.data.zero_()
    scorer = FrozenEmbedding(Embedding(table, decoders.TransE(3)), graph).scorer()
    scores = scorer.seen_tails(np.array([1, 1]), np.array([0, 1]))
    assert (scores[0].argmin(), scores[1].argmax()) == (1, 1)


@pytest.mark.parametrize("loss", [losses.SOFTMAX, losses.SELF_ADVERSARIAL, losses.SMOOTHED_CROSS_ENTROPY])
def test_a_loss_lifts_the_answer_presses_hard_rivals_most_and_spares_barred_ones(loss):
    scores = torch.tensor([[0.0, 2.0, -2.0, 5.0]], requires_grad=True)
    loss.of(scores.masked_fill(torch.tensor([False, False, False, True]), -torch.inf), torch.tensor([0])).backward()
    answer, hard, easy, barred = scores.grad[0]
    assert answer < barred == 0 < easy < hard


@pytest.mark.parametrize("method", ["auto", *METHODS])
def test_serving_scores_as_training_does(plant, method):
    vocabulary, problem = pose(Dataset.read(plant), seed=0)
    trained = train_networks(problem, method, Run(0, np.inf, 10, None, print))
    files = folder.pack(vocabulary, problem.graph, problem.types, trained.rules, trained.networks)
    heads, relations, tails = problem.graph.both_ways(problem.valid).T
    in_torch, in_onnx = problem.ranker(trained.scorer), folder.unpack(files, threads=1)[1]
    expected, served = (ranker.tails(heads, relations).values for ranker in (in_torch, in_onnx))
    assert expected[np.isfinite(expected)].std() > 0.005
    np.testing.assert_allclose(served, expected, atol=1e-4)
    np.testing.assert_allclose(in_onnx.relations(heads, tails), in_torch.relations(heads, tails), atol=1e-4)


@pytest.fixture(scope="module")
def groups(tmp_path_factory, write):
    """Eight groups of twelve. Relation `r` joins every member of a group to every member of the group `r` further."""
    folder = tmp_path_factory.mktemp("groups")
    facts = [(f"e{h}", f"r{gap}", f"e{t}") for h in range(96) for t in range(96) if 0 < (gap := t // 12 - h // 12) < 5]
    random.Random(0).shuffle(facts)
    for split, part in (("test", facts[:40]), ("valid", facts[40:80]), ("train", facts[80:])):
        write(folder / f"{split}.tsv", part)
    return folder


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_a_method_learns_all_three_tasks(groups, tmp_path, method):
    train(Dataset.read(groups), tmp_path, method=method, steps=250 if "transe" in method else 80)
    predictor = Predictor.load(tmp_path)
    assert evaluate(predictor, groups)["mrr"] > 0.6  # Chance is 0.06.
    assert evaluate(predictor, groups, "relation")["mrr"] > 0.7  # Chance is 0.52.
    assert evaluate(predictor, groups, "judgment")["accuracy"] > 0.8
