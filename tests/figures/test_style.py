import itertools

import pyqtgraph as pg
import pytest

from msdesk.figures import style


@pytest.mark.parametrize("theme", [style.LIGHT, style.DARK])
def test_twenty_classes_have_their_own_colours(theme):
    assert len({style.class_colour(number, theme).name() for number in range(20)}) == 20


def test_classes_that_share_a_colour_differ_in_symbol():
    looks = {(style.class_colour(number).name(), style.class_symbol(number)) for number in range(220)}
    assert len(looks) == 220


def test_a_classifier_keeps_its_colour_and_a_namesake_gets_another():
    numbers = style.classifier_numbers(["knn", "knn:k=5", "lda", "something-new"])
    assert numbers["lda"] == style.classifier_numbers(["lda:balanced=no"])["lda:balanced=no"]
    assert all(a != b for a, b in itertools.combinations(numbers.values(), 2))


def test_users_text_stays_text(qtbot):
    view, name = pg.GraphicsLayoutWidget(), "<b>x &amp; y"
    qtbot.addWidget(view)
    plot = style.add_plot(view.ci, style.LIGHT, title=name, x=name)
    legend = style.add_legend(view.ci, [(name, plot.plot([0, 1]))], style.LIGHT)
    shown = [plot.titleLabel.item, plot.getAxis("bottom").label, legend.items[0][1].item]
    assert [item.toPlainText().strip() for item in shown] == [name] * 3
