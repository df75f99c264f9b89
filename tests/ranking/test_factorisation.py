from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from fiducia.errors import FiduciaError
from fiducia.ranking.factorisation import FactorisationMachine, model_equation
from fiducia.ranking.factorisation_kernel import LANES, descend


def plain_prediction(bias, weights, factors, values):
    pairs = sum(factors[i] @ factors[j] * values[i] * values[j] for i, j in combinations(range(len(values)), 2))
    return bias + weights @ values + pairs


def plain_descent(features, values, targets, training, bias, w, v, lambda_w, lambda_v, rate, passes):
    """SGD with adaptive regularisation, one formula a line."""
    gradient_w, gradient_v = np.zeros_like(w), np.zeros_like(v)
    held = 0

    def loss_slope(row, weights, factors):
        prediction = plain_prediction(bias, weights, factors, values[row])
        return 2 * (np.clip(prediction, targets.min(), targets.max()) - targets[row])

    def pair_slopes(factors, x):
        return x[:, None] * (x @ factors - factors * x[:, None])

    def stepped(at):
        return (
            w[at] - rate * (gradient_w[at] + 2 * lambda_w * w[at]),
            v[at] - rate * (gradient_v[at] + 2 * lambda_v * v[at]),
        )

    for finished in range(passes):
        for row in range(training):
            at, x = features[row], values[row]
            slope = loss_slope(row, w[at], v[at])
            bias -= rate * slope
            gradient_w[at], gradient_v[at] = slope * x, slope * pair_slopes(v[at], x)
            w[at], v[at] = stepped(at)
            if finished:
                check = training + held % (len(targets) - training)
                held += 1
                at, x = features[check], values[check]
                next_w, next_v = stepped(at)
                slope = loss_slope(check, next_w, next_v)
                lambda_w = np.maximum(0, lambda_w - rate * slope * x * -2 * rate * w[at])
                lambda_v = np.maximum(0, lambda_v - rate * slope * pair_slopes(next_v, x) * -2 * rate * v[at])
    return bias, w, v, lambda_w, lambda_v


@pytest.mark.parametrize(("fields", "blocks"), [(2, 1), (3, 2)])
def test_kernel_takes_the_plain_steps(fields, blocks):
    random = np.random.default_rng(0)
    features = (random.integers(0, 6, (60, fields)) + 6 * np.arange(fields)).astype(np.uint32)
    values = random.uniform(0.5, 1.5, features.shape).astype(np.float32)
    targets = random.uniform(-1, 1, 60).astype(np.float32)
    shapes = [6 * fields, (6 * fields, LANES * blocks), fields, (fields, LANES * blocks)]
    state = [np.abs(random.normal(0, 0.1, shape)).astype(np.float32) for shape in shapes]
    expected = plain_descent(features, values, targets, 47, 0.0, *[part.astype(float) for part in state], 0.05, 4)

    bias = descend(
        features, values, targets, 47, np.float32(0), *state, np.float32(0.05), 4, (0,) * fields, (0,) * blocks
    )

    for found, wanted in zip([bias, *state], expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-5)


def test_model_equation_is_the_sum_over_pairs():
    random = np.random.default_rng(1)
    weights, factors, values = random.normal(size=(1, 4)), random.normal(size=(1, 4, 3)), random.normal(size=(1, 4))
    expected = plain_prediction(0.5, weights[0], factors[0], values[0])
    assert model_equation(0.5, weights, factors, values) == pytest.approx([expected])


def test_learns_a_taste_that_no_offset_explains():
    random = np.random.default_rng(2)
    users, places = random.integers(0, 10, (2, 3000))
    rows, targets = pd.DataFrame({"user": users, "place": places}), np.where(users % 2 == places % 2, 1, -1)
    predictions = FactorisationMachine(factors=3).fit(rows[:2500], targets[:2500]).predict(rows[2500:])
    assert np.abs(predictions - targets[2500:]).mean() < 0.1


def test_penalties_grow_on_the_column_that_is_noise():
    random = np.random.default_rng(3)
    rows = pd.DataFrame({"signal": random.integers(0, 4, 4000), "noise": random.integers(0, 400, 4000)})
    machine = FactorisationMachine(rate=0.01).fit(rows, rows["signal"] + random.normal(size=4000))
    assert machine.weight_penalties[1] > 10 * machine.weight_penalties[0]


def test_floats_are_real_features_and_unseen_values_add_nothing():
    rows = pd.DataFrame({"user": "asha", "heat": np.linspace(-1, 1, 500)})
    machine = FactorisationMachine().fit(rows, rows["heat"])
    asked = pd.DataFrame({"user": ["asha", "new", None], "heat": [0.5, np.nan, np.nan]})
    assert machine.predict(asked) == pytest.approx([0.5, machine.bias, machine.bias], abs=0.02)


def test_bad_input_is_explained():
    rows = pd.DataFrame({"size": np.linspace(1, 1e6, 50), "weight": np.linspace(1e6, 1, 50)})
    with pytest.raises(FiduciaError, match="diverged"):
        FactorisationMachine().fit(rows, np.arange(50))
    with pytest.raises(FiduciaError, match="finite target"):
        FactorisationMachine().fit(rows, [np.nan] * 50)
    with pytest.raises(FiduciaError, match="validation"):
        FactorisationMachine(validation=1)


def test_matches_libfm_on_the_chicago_stars(public_data):
    ids = ["user_id", "restaurant_id"]
    reviews = pd.read_csv(public_data / "reviews/chicago_reviews.csv.gz", usecols=[*ids, "stars", "date"])
    earlier, later = reviews[reviews["date"] < "2016"], reviews[reviews["date"] >= "2016"]
    errors = FactorisationMachine().fit(earlier[ids], earlier["stars"]).predict(later[ids]) - later["stars"]
    assert np.sqrt((errors**2).mean()) == pytest.approx(1.327, abs=0.01)
