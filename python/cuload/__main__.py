"""`python -m cuload`: run_check, for the environment of this interpreter."""

import sys

from ._command import become_run_check, for_this_python

if __name__ == "__main__":
    become_run_check(for_this_python(sys.argv[1:]))
