"""The paper's community detection: Louvain on the graph of dishes that are named together."""

from typing import Self

import community
import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from fiducia.dishes.families import families, is_vague
from fiducia.sides.islands import islands
from fiducia.sides.pairing import incidence


class Communities:
    """Learns from `groups` (`group`, `dish`). The graph has the `size` commonest dishes, numbered by name."""

    graph: nx.Graph
    members: pd.DataFrame
    modularity: float

    def __init__(self, size: int = 500, seed: int = 0) -> None:
        self.size, self.seed = size, seed

    def fit(self, groups: pd.DataFrame) -> Self:
        named, dishes = incidence(groups[~groups["dish"].map(is_vague).astype(bool)])
        counts = named.sum(axis=0).astype(int)
        common = np.sort(np.argsort(-counts, kind="stable")[: self.size])
        self.graph = nx.from_scipy_sparse_array(sparse.triu(named[:, common].T @ named[:, common], k=1).tocsr())
        self.graph.remove_nodes_from(list(nx.isolates(self.graph)))
        partition = community.best_partition(self.graph, random_state=self.seed)
        self.modularity = community.modularity(partition, self.graph) if partition else 0.0
        nodes = common[list(partition)]
        members = pd.DataFrame(
            {"community": list(partition.values()), "dish": dishes[nodes], "mentions": counts[nodes]}, list(partition)
        )
        by_size = members.groupby("community")["mentions"].sum().rank(method="first", ascending=False).astype(int)
        members["community"] = members["community"].map(by_size)
        self.members = members.sort_values(["community", "mentions", "dish"], ascending=[True, False, True])
        return self

    def companions(self, dish: str) -> dict[str, float]:
        """The dishes that share a community with a dish or a family's members, and how often each is named with it."""
        names, communities = self.members["dish"].to_dict(), self.members["community"].to_dict()
        found: dict[str, float] = {}
        for node, name in names.items():
            if dish == name or dish in families(name):
                for other, edge in self.graph[node].items():
                    if communities[other] == communities[node]:
                        found[names[other]] = found.get(names[other], 0) + edge["weight"]
        return found

    def layout(self, links: int = 3) -> tuple[pd.DataFrame, list[tuple[int, int]]]:
        """`members` with `x` and `y` from 0 to 1 for drawing, and each dish's strongest links.

        Each community is an island, and each dish lies near those it is named with. Drawn at `.attrs["size"]`, a width
        and height in label heights, every dish has room for a dot of radius 1 with its name below.
        """
        members = self.members
        together = nx.to_numpy_array(self.graph, list(members.index))
        ties = together / np.sqrt(np.outer(members["mentions"], members["mentions"]))
        strongest = np.argsort(-ties, axis=1, kind="stable")[:, :links]
        pairs = [(one, other) for one, others in enumerate(strongest) for other in others if ties[one, other]]
        edges = {(min(nodes), max(nodes)) for nodes in (members.index[list(pair)].tolist() for pair in pairs)}
        points, size = islands(members["dish"].str.len().to_numpy(), members["community"].to_numpy(), ties)
        placed = members.assign(x=points[:, 0], y=points[:, 1])
        placed.attrs["size"] = size
        return placed, sorted(edges)
