"""For `python -m kgrag`, and for spark-submit, which takes a script."""

import sys

if __name__ == "__main__":
    if not __package__:  # as a script, this folder's modules would hide others of the same name
        del sys.path[0]
    from kgrag.cli.app import main

    main()
