"""Write an agent's tool schemas to a file that `pivotmap import` reads."""

import argparse
import json
import pkgutil
import sys
from pathlib import Path

from . import export


def main() -> None:
    """Export the tools that the command line names."""
    parser = argparse.ArgumentParser(prog="python -m pivotmap", description=__doc__)
    parser.add_argument("tools", metavar="MODULE:NAME", help="a list of tools, or a dict of such lists by environment")
    parser.add_argument("file", type=Path, help="the JSON file to write")
    args = parser.parse_args()
    if ":" not in args.tools:
        parser.error(f"write the tools as MODULE:NAME, such as agent:TOOLS, and not as {args.tools!r}")
    try:
        text = json.dumps(export(pkgutil.resolve_name(args.tools)), indent=2, ensure_ascii=False, allow_nan=False)
        args.file.write_text(text + "\n", encoding="utf-8")
    except (ImportError, AttributeError, TypeError, ValueError, OSError) as error:
        sys.exit(f"{args.tools}: {error}")


if __name__ == "__main__":
    main()
