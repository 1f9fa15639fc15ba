"""Open the msdesk window."""

from msdesk.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
