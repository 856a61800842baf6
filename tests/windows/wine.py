"""Faults of wine 8 that would fail the tests themselves. The product's processes get none of this."""

import _winapi

_INTERNAL_ERROR = 1359


def work_around_faults():
    vars(_winapi).pop("CopyFile2", None)  # Wine aborts in it, and `shutil` can do without.
    create = _winapi.CreateProcess

    def create_process(*arguments):
        """Once in some thousand starts, wine fails before the program has run."""
        try:
            return create(*arguments)
        except OSError as error:
            if error.winerror != _INTERNAL_ERROR:
                raise
        return create(*arguments)

    _winapi.CreateProcess = create_process
