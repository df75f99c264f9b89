"""The paper's classifiers on a binary bag of words (section 2, part iii, a and b).

scikit-learn fits them. Scoring needs only the arrays that are kept.
"""

from abc import abstractmethod
from itertools import chain

import numpy as np
from scipy import sparse

from fiducia.sentiment.classifier import Classifier
from fiducia.sentiment.features import terms


class BagOfWords(Classifier):
    """A text is a row of 0s and 1s: whether it has each term of the vocabulary."""

    def _fit(self, texts: list[str], positive: np.ndarray) -> None:
        bags = [terms(text) for text in texts]
        self._learn_vocabulary(bags)
        self.arrays = self._learn(self._matrix(bags), positive)

    def _score(self, texts: list[str]) -> np.ndarray:
        return 2 * self._chance_of_positive(self._matrix([terms(text) for text in texts])) - 1

    def _matrix(self, bags: list[set[str]]) -> sparse.csr_array:
        rows = [sorted(self.vocabulary[term] for term in bag if term in self.vocabulary) for bag in bags]
        columns = np.fromiter(chain.from_iterable(rows), np.int32)
        starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        return sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(bags), len(self.vocabulary)))

    @abstractmethod
    def _learn(self, matrix: sparse.csr_array, positive: np.ndarray) -> dict[str, np.ndarray]: ...

    def _chance_of_positive(self, matrix: sparse.csr_array) -> np.ndarray:
        """The logistic function of the log odds, which add up over terms in both linear models."""
        return (1 + np.tanh((matrix @ self.arrays["weights"] + self.arrays["bias"]) / 2)) / 2


class NaiveBayes(BagOfWords):
    """Multinomial naive Bayes."""

    name = "nb"

    def _learn(self, matrix: sparse.csr_array, positive: np.ndarray) -> dict[str, np.ndarray]:
        from sklearn.naive_bayes import MultinomialNB

        model = MultinomialNB().fit(matrix, positive)
        return {"weights": np.diff(model.feature_log_prob_, axis=0)[0], "bias": np.diff(model.class_log_prior_)}


class LogisticRegression(BagOfWords):
    """Logistic regression, with an L2 penalty."""

    name = "lr"

    def _learn(self, matrix: sparse.csr_array, positive: np.ndarray) -> dict[str, np.ndarray]:
        from sklearn import linear_model

        # liblinear's dual solver calls no threaded library, so the weights don't depend on the number of threads.
        model = linear_model.LogisticRegression(
            solver="liblinear", dual=True, max_iter=2000, random_state=self.seed
        ).fit(matrix, positive)
        return {"weights": model.coef_[0], "bias": model.intercept_}


class DecisionTree(BagOfWords):
    """One decision tree, pruned."""

    name = "dt"

    def _learn(self, matrix: sparse.csr_array, positive: np.ndarray) -> dict[str, np.ndarray]:
        from sklearn.tree import DecisionTreeClassifier

        model = DecisionTreeClassifier(min_samples_leaf=3, max_depth=30, ccp_alpha=0.0007, random_state=self.seed)
        tree = model.fit(matrix, positive).tree_
        return {
            "term": tree.feature.copy(),
            "branches": np.column_stack([tree.children_left, tree.children_right]),
            "chance": tree.value[:, 0, 1].copy(),
        }

    def _chance_of_positive(self, matrix: sparse.csr_array) -> np.ndarray:
        """Walk every text down the tree at once. A leaf has a negative term."""
        term, nodes = self.arrays["term"], np.zeros(matrix.shape[0], int)
        while len(walking := np.flatnonzero(term[nodes] >= 0)):
            has_term = matrix[walking, term[nodes[walking]]].astype(int)
            nodes[walking] = self.arrays["branches"][nodes[walking], has_term]
        return self.arrays["chance"][nodes]
