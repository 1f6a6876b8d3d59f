import pytest
import sacrebleu

from kgrag.evaluation.metrics import extraction_scores, rewrite_scores, scored_pairs, title_scores


def test_extraction_counts_pairs_loosely_and_skips_what_no_title_can_give():
    expected = [
        {"Brand": ["Canon"], "MP": ["16.0 MP"], "Kit": ["Bag, Lens"], "UPC": ["1"], "MPN": ["N/A"]},
        {"Model": ["S23+"]},
    ]
    found = [{"brand": ["CANON"], "mp": ["16MP"], "Kit": ["Lens"], "Condition": ["New"]}, {"Model": ["S23"]}]
    scores = extraction_scores(list(map(scored_pairs, expected)), list(map(scored_pairs, found)))
    assert [score.value for score in scores.values()] == [75, 60, 66.67]


def test_titles_get_corpus_bleu_and_mean_jaccard():
    expected, found = (
        ["Canon EOS 7D 18 MP Digital Camera", "Nikon D90 Body"],
        ["canon eos 7d 18 mp camera", ""],
    )
    scores = title_scores(expected, found)
    assert scores["BLEU"].value == pytest.approx(
        sacrebleu.corpus_bleu(found, [expected], lowercase=True).score, abs=0.01
    )
    assert scores["Jaccard"].value == pytest.approx(100 * (6 / 7 + 0) / 2, abs=0.01)


def test_only_the_first_five_rewrites_count():
    assert (
        rewrite_scores(["Puma shoes"] * 2, [["puma  shoes"], [*"abcde", "Puma shoes"]])["Recall@5"].value
        == 50
    )


def test_the_interval_is_that_of_a_proportion():
    score = rewrite_scores(["a"] * 400, [["a"], ["b"]] * 200)["Recall@5"]
    assert (score.low, score.high) == pytest.approx((50 - 4.9, 50 + 4.9), abs=1)
