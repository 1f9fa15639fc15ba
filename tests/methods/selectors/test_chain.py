import json

import numpy as np
import pytest

from msdesk.errors import SettingError
from msdesk.methods.context import Context
from msdesk.methods.selectors import Chain, parse_selector
from msdesk.methods.selectors.lle import Lle
from msdesk.methods.selectors.ranksum import RankSum
from msdesk.methods.selectors.svm_rfe import SvmRfe


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("svm-rfe:C=1e+3", SvmRfe(C=1000)),
        ("ranksum+lle", Chain((RankSum(), Lle()), (200,))),
        (" RankSum: Keep = 1e+3 + LLE: neighbors=5 ", Chain((RankSum(), Lle(neighbors=5)), (1000,))),
        ("svm-rfe:keep=50,C=0,5+lle", Chain((SvmRfe(C=0.5), Lle()), (50,))),
        ("svm-rfe:C=1e+2,keep=50,fraction=0.5+lle", Chain((SvmRfe(C=100, fraction=0.5), Lle()), (50,))),
        ("ranksum:keep=90+svm-rfe:keep=30+lle", Chain((RankSum(), SvmRfe(), Lle()), (90, 30))),
    ],
)
def test_typed_forms(text, expected):
    assert parse_selector(text) == expected
    assert parse_selector(expected.spec) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ranksum+", "each side"),
        ("ranksum++lle", "each side"),
        ("ranksum:keep=20", "stage that another follows"),
        ("ranksum+lle:keep=20", "stage that another follows"),
        ("ranksum:keep=0+lle", "keep.*at least 1"),
        ("ranksum:keep=many+lle", "keep.*whole number"),
        ("ranksum:keep=1,500+lle", "ambiguous"),
        ("ranksum+umap", "no selector 'umap'"),
        ("none+lle", "passes on every feature"),
        ("+".join(["pca"] * 50), "2 to 8"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(SettingError, match=message):
        parse_selector(text)


def test_a_chain_describes_each_stage():
    chain = parse_selector("ranksum:keep=50+lle:neighbors=5")
    assert chain.title == "Rank-sum test, top 50, then LLE (neighbors=5)"
    assert (
        chain.describe()
        == f"{RankSum().describe()}, keeping the first 50, followed by {Lle(neighbors=5).describe()}"
    )
    assert (chain.sweeps_counts, chain.ranks_features) == (True, False)
    assert json.loads(json.dumps(chain.to_json()))["stages"][1]["neighbors"] == 5


@pytest.mark.parametrize("last", ["glgs", "lle:standardise=no"])
def test_the_next_stage_gets_the_kept_features_unscaled(last):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(40, 100)) * random.uniform(1, 9, 100), np.arange(40) % 2
    kept = RankSum().fit(x, y, 25, Context()).ranked
    by_hand = parse_selector(last).fit(x[:, kept], y, 5, Context())
    chained = parse_selector(f"ranksum:keep=25+{last}").fit(x, y, 5, Context())
    np.testing.assert_array_equal(chained.transform(x + 1), by_hand.transform(x[:, kept] + 1))
