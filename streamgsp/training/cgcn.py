"""The connectivity-based graph convolutional network, on PyTorch Geometric."""

import warnings
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import nn

from streamgsp.networks.classifier import Classifier, Layer, network_input
from streamgsp.training.examples import Examples

with warnings.catch_warnings(action="ignore", category=FutureWarning):  # of its use of torch.jit
    from torch_geometric.data import Data
    from torch_geometric.loader import DataLoader
    from torch_geometric.nn import EdgeConv, global_mean_pool

WIDTH = 32
DEPTH = 3
BATCH = 32
LEARNING_RATE = 0.01
EPOCHS = 20


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, nodes: int, classes: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            EdgeConv(nn.Sequential(nn.Linear(2 * before, after), nn.ReLU()))
            for before, after in pairwise([nodes, *[WIDTH] * DEPTH])
        )
        self.norms = nn.ModuleList(nn.BatchNorm1d(WIDTH) for _ in range(DEPTH))
        self.output = nn.Linear(WIDTH, classes)

    def forward(self, graphs: Any) -> Any:
        x = graphs.x
        for depth, (convolve, norm) in enumerate(zip(self.convolutions, self.norms, strict=True)):
            x = norm(convolve(x.relu() if depth else x, graphs.edge_index))
        return self.output(global_mean_pool(x, graphs.batch))


def train(examples: Examples, seed: int = 0, epochs: int = EPOCHS) -> Classifier:
    return exported(fitted(examples, seed, epochs), examples)


def as_graphs(examples: Examples) -> list[Any]:
    inputs = (network_input(matrix, examples.mean, examples.spread) for matrix in examples.matrices)
    return [
        Data(torch.tensor(x).float(), torch.tensor(np.array(edges.nonzero())), y=int(label))
        for (x, edges), label in zip(inputs, examples.labels, strict=True)
    ]


def fitted(examples: Examples, seed: int, epochs: int) -> Network:
    """Each class weighs the same, or the rare one would be given up."""
    torch.manual_seed(seed)
    network = Network(len(examples.channels), len(examples.classes))
    batches = DataLoader(as_graphs(examples), BATCH, shuffle=True)
    weights = torch.tensor(1 / np.bincount(examples.labels)).float()
    loss = nn.CrossEntropyLoss(weights)
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs)
    for _ in range(epochs):
        for batch in batches:
            optimiser.zero_grad()
            loss(network(batch), batch.y).backward()
            optimiser.step()
        schedule.step()
    return network.eval()


def exported(network: Network, examples: Examples) -> Classifier:
    layers = []
    for convolution, norm in zip(network.convolutions, network.norms, strict=True):
        linear, scale = convolution.nn[0], norm.weight / (norm.running_var + norm.eps).sqrt()
        parts = linear.weight, linear.bias, scale, norm.bias - scale * norm.running_mean
        layers.append(Layer(*(part.tolist() for part in parts)))
    return Classifier(
        examples.classes,
        examples.channels,
        examples.recipe,
        examples.mean.tolist(),
        examples.spread,
        layers,
        network.output.weight.tolist(),
        network.output.bias.tolist(),
    )
