"""Expected failures. Each message names the file or setting at fault, and the remedy."""


class MsdeskError(Exception):
    """A refusal that front ends show as it is, without a traceback."""


class ReadError(MsdeskError):
    """A spectrum, table or sheet cannot be read."""


class SettingError(MsdeskError):
    """A setting is unknown, out of range, or unsuited to the data."""


class DataError(MsdeskError):
    """The data cannot answer the question, for example with one class or too few subjects."""


class StorageError(MsdeskError):
    """A project, model or output file cannot be opened or written."""


class Cancelled(Exception):
    """The user stopped the work. Not an `MsdeskError`, so that "list it and go on" never swallows it."""
