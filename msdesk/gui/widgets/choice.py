"""A drop-down list whose entries have keys."""

from collections.abc import Mapping

from PySide6.QtWidgets import QComboBox, QSizePolicy

_Fit = QComboBox.SizeAdjustPolicy


class Choice(QComboBox):
    """`currentData()` is the chosen key. It is about `letters` wide or, with 0, as wide as its texts."""

    def __init__(self, name: str, options: Mapping[str, str] | None = None, letters: int = 11) -> None:
        super().__init__()
        self._options: dict[str, str] = {}
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(
            _Fit.AdjustToMinimumContentsLengthWithIcon if letters else _Fit.AdjustToContents
        )
        self.setMinimumContentsLength(letters)
        self.setMinimumWidth(60)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.offer(options or {})

    def offer(self, options: Mapping[str, str], default: int = 0) -> None:
        """Texts by key. The choice stays where it is still offered."""
        if list(options.items()) != list(self._options.items()):
            chosen, self._options = self.currentData(), dict(options)
            self.clear()
            for key, text in options.items():
                self.addItem(text, key)
            self.setCurrentIndex(self.findData(chosen) if chosen in options else default)
            self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 420))

    def show_key(self, key: str) -> None:
        self.setCurrentIndex(self.findData(key))

    def choose(self, key: str) -> None:
        """As the user does."""
        self.show_key(key)
        self.activated.emit(self.currentIndex())
