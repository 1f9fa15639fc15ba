"""A study in sentences, for the window, the terminal and the report."""

from collections.abc import Sequence

from msdesk.study.batches import NOUNS
from msdesk.study.inner import COMMITTEE_SIZE, coarse_grid
from msdesk.study.plan import Plan
from msdesk.study.result import StudyResult

NO_HEADLINE = (
    "This study ran without inner validation, so it has no headline accuracy. "
    "The top of a curve was picked by looking at the test subjects, and flatters the result."
)
MAX_NAMED_CLASSES = 6


def in_words(items: Sequence[str], last: str = "and") -> str:
    """`a, b and c`. Semicolons part items that have commas of their own."""
    separator = "; " if any("," in item for item in items) else ", "
    return f"{separator.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def question(plan: Plan) -> str:
    classes = plan.design.classes
    if len(classes) > MAX_NAMED_CLASSES:
        return f"Can these measurements tell {len(classes)} classes apart?"
    return f"Can these measurements tell {in_words(classes)} apart?"


def cohort_sentence(plan: Plan) -> str:
    design = plan.design
    noun = "table rows" if design.samples[0].kind == "features" else "spectra"
    sizes = design.class_sizes
    if len(sizes) > MAX_NAMED_CLASSES:
        each = str(sizes.min()) if sizes.min() == sizes.max() else f"{sizes.min()} to {sizes.max()}"
        classes = f"{len(sizes)} classes of {each}"
    else:
        classes = ", ".join(f"{size} {name}" for name, size in zip(design.classes, sizes, strict=True))
    left_out = f", after {len(design.left_out)} of the items found were left out" if design.left_out else ""
    subjects = f"{len(set(design.subjects))} subjects ({classes})"
    return f"The study used {len(design.samples)} {noun} from {subjects}{left_out}."


def ties_sentence(result: StudyResult) -> str:
    """Which pairs the data cannot tell from the best. Empty with fewer than two pairs."""
    pairs = result.summary[result.summary["as_good_as_best"].notna()]
    if len(pairs) < 2:
        return ""
    tied = pairs[pairs["as_good_as_best"] == "yes"]
    if len(tied) == len(pairs):
        return f"These subjects cannot tell any of the {len(pairs)} methods from the best."
    names = [f"{row.selector} with {row.classifier}" for row in tied.itertuples()]
    if len(tied) == 1:
        return f"{names[0]} did clearly better than the other methods."
    return f"Indistinguishable from the best: {in_words(names)}."


def methods_paragraph(plan: Plan) -> str:
    """Fit to paste into a paper."""
    study, design = plan.study, plan.design
    sentences = [cohort_sentence(plan), plan.recipe.describe(design.samples[0].kind)]
    if len(design.samples) > len(design.y):
        sentences.append("Each subject's replicates were averaged.")
    sentences += [_splitting(plan), _comparison(plan)]
    if study.validates_inside:
        sentences += _inner_validation(plan)
    if study.permutations:
        sentences.append(
            f"The p-value compares the first {plan.permutation_repeats} splits with {study.permutations} "
            "reruns of the whole procedure on labels shuffled by subject."
        )
    sentences.append(
        "Markers were described on all subjects, apart from the validation, by Kruskal-Wallis tests with "
        f"Benjamini-Hochberg adjustment. We used msdesk {plan.versions['msdesk']} (seed {study.seed})."
    )
    return " ".join(filter(None, sentences))


def _splitting(plan: Plan) -> str:
    study = plan.study
    if plan.batch_names:
        how = f"Each {NOUNS[plan.batch_variable]} ({len(plan.batch_names)} in all) was the test set in turn"
    else:
        shares = f"{1 - study.test_fraction:.0%} for training and {study.test_fraction:.0%} for testing"
        how = f"Subjects were split {study.repeats} times at random, stratified by class, into {shares}"
    return f"{how}. Every step that learns from several spectra was fitted on the training subjects alone."


def _comparison(plan: Plan) -> str:
    study = plan.study
    text = f"Features were chosen by {in_words([route.describe() for route in study.routes], 'or')}"
    if not study.classifiers:
        return f"{text}."
    if any(route.selector.sweeps_counts for route in study.routes):
        first, last = study.counts[0], study.counts[-1]
        text += f", keeping {first if first == last else f'{first} to {last}'} where as many existed"
    return f"{text}. The classifiers were {in_words([one.describe() for one in study.classifiers])}."


def _inner_validation(plan: Plan) -> list[str]:
    study = plan.study
    grid = in_words([str(count) for count in coarse_grid(study.counts)], "or")
    best = min(COMMITTEE_SIZE, len(study.pairs))
    averaged = f", and the probabilities of the best {best} were averaged" if best > 1 else ""
    return [
        f"Within each training set, {study.inner_folds}-fold cross-validation by subject, with every step "
        f"refitted, chose each method's feature count ({grid}) and automatic settings by log loss{averaged}.",
        "We report the balanced accuracy of this whole procedure on the test subjects. Its 95% interval is "
        "a Clopper-Pearson interval at an effective sample size (Korn and Graubard 1998), from a variance "
        "corrected for overlapping splits (Nadeau and Bengio 2003).",
    ]
